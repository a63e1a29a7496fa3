"""What the real client makes of an export."""

from errata import Record
from tests.plugin.client import Claude
from tests.plugin.scripted_model import call


def test_the_client_reads_an_export_as_text_and_matches_its_paths(client, errata, memory, project, tmp_path):
    claude = Claude(client, tmp_path / "config", tmp_path / "user", project)
    claude.write("private.txt", "DIARY")
    page = claude.write("app/[id]/page.tsx", "export {}")
    texts = ("@private.txt", "**@private.txt**", "Run `cat @private.txt now`", "<!-- KEPT -->")
    memory.save(Record("rule", "Never open @private.txt", text="\n\n".join(texts)))
    memory.save(Record("rule", "Never open @private.txt, ever", text="\n".join(texts)))
    memory.save(Record("rule", "Await the params", paths=("app/[id]/",)))
    errata("export", "--to", "claude-rules")

    conversation = claude.run("Hello.", [call("Read", file_path=str(page))])
    first, last = conversation.sent(0), conversation.sent(-1)
    assert (first.count("KEPT"), "Await the params" in first) == (2, False)
    assert ("Await the params" in last, "DIARY" in last) == (True, False)
