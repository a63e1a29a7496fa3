from typing import Annotated

import typer

from errata.cli.terminal import Json, opened, respond
from errata.report import pruning, staleness
from errata.tools.upkeep import pruned


def run(
    apply: Annotated[
        bool, typer.Option("--apply/--dry-run", help="Make the changes, or only list them.")
    ] = False,
    unused_days: Annotated[
        int, typer.Option(min=0, help="Archive rules unused this long.")
    ] = pruning.UNUSED_DAYS,
    similarity: Annotated[
        float, typer.Option(min=0, max=1, help="List pairs this alike.")
    ] = pruning.SIMILARITY,
    as_json: Json = False,
) -> None:
    """Merge identical rules, archive unused ones, remove dead links, and list similar and stale ones."""
    with opened(ranking=True) as memory:
        plan = pruning.plan(
            memory.snapshot(), memory.journal.usage(), memory.likeness, unused_days, similarity
        )
        if apply:
            memory.revise_all(plan.changes())
        data = {
            "applied": apply,
            "identical": [[rule.id for rule in group] for group in plan.identical],
            "unused": [rule.id for rule in plan.unused],
            "similar": [{"ids": [a.id, b.id], "similarity": round(n, 3)} for a, b, n in plan.similar],
            "unlinked": [dead.record.id for dead in plan.dead_links],
            "stale": [*plan.stale, *staleness.link_problems(plan.dead_links, memory.settings.command)],
        }
        undo = f"`{memory.settings.command} restore ID`"
        respond(as_json, data, [pruned(memory, plan, not apply, apply="add --apply", undo=undo)])
