"""What a check can look at. A new target is one module here, and its line below."""

from collections.abc import Mapping

from errata.checks.check import Target
from errata.checks.targets import (
    before,
    code,
    command,
    edit,
    finish,
    message,
    path,
    removed,
    reply,
    script,
    tool,
)

_ALL: tuple[type[Target], ...] = (
    command.CommandTarget,
    script.ScriptTarget,
    edit.EditTarget,
    removed.RemovedTarget,
    path.PathTarget,
    reply.ReplyTarget,
    finish.FinishTarget,
    before.BeforeTarget,
    message.MessageTarget,
    tool.ToolTarget,
    code.CodeTarget,
)
TARGETS: Mapping[str, type[Target]] = {target.name: target for target in _ALL}
