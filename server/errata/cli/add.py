from typing import Annotated, Any

import typer

from errata.checks import recipes
from errata.cli.terminal import Json, complete_id, find, opened, print_json, print_table, respond
from errata.errors import ErrataError
from errata.records.display import line
from errata.records.record import DECISIONS, KINDS, LESSON_CATEGORIES, Kind, Record, Scope
from errata.tools import trying
from errata.wording import cautions
from errata.wording.phrases import saved_lines

# Each kind has its own name for the reason.
_WHY = {"rule": "why", "decision": "reason", "lesson": "what_happened", "context": "text"}


def run(
    title: Annotated[str | None, typer.Argument(help="One sentence that says what to do.")] = None,
    kind: Annotated[
        Kind, typer.Option("--kind", "-k", metavar="KIND", help=f"One of {', '.join(KINDS)}.")
    ] = "rule",
    text: Annotated[str, typer.Option(help="Free text below the title.")] = "",
    why: Annotated[str, typer.Option(help="The reason; for a lesson, what happened.")] = "",
    when: Annotated[
        list[str] | None, typer.Option(metavar="REQUEST", help="A request to which it applies. Repeatable.")
    ] = None,
    paths: Annotated[
        list[str] | None, typer.Option("--path", metavar="GLOB", help="A glob of its files. Repeatable.")
    ] = None,
    tags: Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="A tag. Repeatable.")] = None,
    always: Annotated[bool, typer.Option("--always", help="Give it in every session.")] = False,
    category: Annotated[
        str, typer.Option(help=f"For context, any; for a lesson: {', '.join(LESSON_CATEGORIES)}.")
    ] = "",
    decision: Annotated[str, typer.Option(help=f"For a decision: {', '.join(DECISIONS)}.")] = "",
    pattern: Annotated[str, typer.Option(help="The name of the recurring problem.")] = "",
    supersedes: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="A record that it replaces. Repeatable.", autocompletion=complete_id),
    ] = None,
    private: Annotated[bool, typer.Option("--private", help="For you alone, in this project.")] = False,
    central: Annotated[bool, typer.Option("--global", help="Save it centrally, for every project.")] = False,
    commands: Annotated[
        list[str] | None,
        typer.Option("--command", metavar="WORDS", help="Give it before this command runs. Repeatable."),
    ] = None,
    review: Annotated[
        bool, typer.Option("--review", help="Have the agent check its work against it before it finishes.")
    ] = False,
    expires: Annotated[str, typer.Option(metavar="DATE", help="The last day on which it applies.")] = "",
    recipe: Annotated[
        str, typer.Option(metavar="NAME", help="Start from a ready-made rule with checks; `list` names them.")
    ] = "",
    as_json: Json = False,
) -> None:
    """Save a record; by default, a rule."""
    if recipe == recipes.LIST:
        _list_recipes(as_json)
        return
    if not (title or recipe):
        raise ErrataError("Give a title: one sentence that says what to do. Or pick from --recipe list.")
    if recipe and kind != "rule":
        raise ErrataError("A recipe is a rule. Leave --kind out.")
    if bool(decision) != (kind == "decision"):
        raise ErrataError(f"--kind decision and --decision ({', '.join(DECISIONS)}) go together. Give both.")
    if category and kind not in ("lesson", "context"):
        raise ErrataError(f"A {kind} has no category. Add --kind lesson or --kind context, or use --tag.")
    with opened(ranking=True) as memory:
        values: dict[str, Any] = {
            "text": text,
            "category": category,
            "decision": decision,
            "pattern": pattern,
            "review": review,
            "expires": expires or None,
        }
        values[_WHY[kind]] = "\n\n".join(filter(None, (values.get(_WHY[kind]), why)))
        replaced = [find(memory, id).file for id in supersedes or ()]
        lists = {"when": when, "paths": paths, "tags": tags, "commands": commands, "supersedes": replaced}
        values |= {name: tuple(items or ()) for name, items in lists.items()}
        record = Record(kind, title or "", always=always, scope=_scope(private, central), **values)
        saved = memory.save(recipes.filled_in(record, recipe) if recipe else record)
        lines = [*saved_lines(memory.project, saved), *cautions.after_saving(memory.project, saved.record)]
        if not saved.repeat:
            lines += trying.recent_record(memory, saved.record)
        if similar := [f"  {line(other)}" for other in saved.similar if other.status == "open"]:
            lines += ["These may say the same, or the opposite:", *similar]
        respond(as_json, vars(saved), lines)


def _list_recipes(as_json: bool) -> None:
    if as_json:
        print_json(
            [
                {"name": recipe.id, "title": recipe.title, "checks": recipe.checks}
                for recipe in recipes.every()
            ]
        )
    else:
        print_table(("name", "rule"), [(recipe.id, recipe.title) for recipe in recipes.every()])


def _scope(private: bool, central: bool) -> Scope:
    if private and central:
        raise ErrataError("--private is for this project, and --global for all. Leave one out.")
    if private:
        return "private"
    return "global" if central else "project"
