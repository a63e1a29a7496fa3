"""The MCP server. Nothing else imports the SDK, which takes over a second to load."""

import io
import json
import os
import threading
from functools import partial
from typing import Any

import anyio.to_thread
import mcp_types as types
from mcp import MCPError
from mcp.server import MCPServer, ServerRequestContext
from mcp.server.stdio import stdio_server

from errata import __version__
from errata.clients.event import SENT_FIELDS, whole_characters
from errata.clients.registry import may_call_hook_tool
from errata.errors import ErrataError, explain
from errata.hooks.runner import Hooks
from errata.memory import Memory
from errata.server import prompts
from errata.server.mirror import Mirror
from errata.tools import TOOLS
from errata.tools.arguments import Tool
from errata.wording import notices, unasked

_HOOK = types.Tool(
    name="hook",
    description="Answers the client's hook events. Not for the model.",
    input_schema={
        "type": "object",
        "properties": {name: {"description": "Text or JSON"} for name in SENT_FIELDS},
    },
    _meta={"ui": {"visibility": ["app"]}},
)
# Time for the list of tools to leave, before the model's imports take the interpreter.
_WARM_UP_DELAY = 0.05


class Server(MCPServer[None]):
    def __init__(self, memory: Memory) -> None:
        super().__init__("errata", instructions=unasked.INSTRUCTIONS, version=__version__, log_level="ERROR")
        self._memory = memory
        self.hooks = Hooks(memory)
        self._warned: set[str] = set()
        self.mirror = Mirror(memory) if memory.settings.publish_as else None
        self.resource(
            prompts.BRIEFING,
            name="briefing",
            description=prompts.BRIEFING_DESCRIPTION,
            mime_type="text/plain",
        )(lambda: prompts.briefing(memory))

    async def run_stdio_async(self) -> None:
        """As in the SDK, which would refuse a request that holds half a character."""
        async with stdio_server(anyio.wrap_file(_Requests())) as (incoming, outgoing):
            options = self._lowlevel_server.create_initialization_options()
            await self._lowlevel_server.run(incoming, outgoing, options)

    async def _handle_list_tools(
        self, ctx: ServerRequestContext[None], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        """Some clients would show `hook` to the model, whose API may refuse its untyped properties."""
        tools, client = await self.list_tools(), ctx.session.client_params
        if client and not may_call_hook_tool(client.client_info.name):
            tools.remove(_HOOK)
        return types.ListToolsResult(tools=tools)

    async def list_tools(self) -> list[types.Tool]:
        if not self._memory.ranker.is_warm:
            timer = threading.Timer(_WARM_UP_DELAY, self._warm_up)
            timer.daemon = True
            timer.start()
        return [*map(definition, TOOLS.values()), _HOOK]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: object = None
    ) -> types.CallToolResult:
        try:
            # Abandoned, so that the server can exit as soon as its client does.
            text = await anyio.to_thread.run_sync(
                partial(self._call, name, arguments), abandon_on_cancel=True
            )
            failed = False
        except Exception as error:
            text, failed = explain(error), True
        if self.mirror and arguments.get("hook_event_name", "UserPromptSubmit") == "UserPromptSubmit":
            self.mirror.poke()
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    def _warm_up(self) -> None:
        memory = self._memory
        memory.catch_up_in_background()
        if memory.library and memory.models().encoder():
            memory.library.connect(memory.ranker.embeddings())

    async def list_prompts(self) -> list[types.Prompt]:
        return [_prompt(prompts.skill(name)) for name in prompts.SKILLS]

    async def get_prompt(
        self, name: str, arguments: dict[str, Any] | None = None, context: object = None
    ) -> types.GetPromptResult:
        try:
            skill = prompts.skill(name)
        except ErrataError as error:
            raise MCPError(types.INVALID_PARAMS, explain(error)) from None
        added = (arguments or {}).get("text", "")
        text = types.TextContent(type="text", text=skill.prompt(added, self._memory.settings.command))
        message = types.PromptMessage(role="user", content=text)
        return types.GetPromptResult(description=skill.description, messages=[message])

    def _call(self, name: str, arguments: dict[str, Any]) -> str:
        if name == _HOOK.name:
            return json.dumps(self.hooks.answer(arguments), ensure_ascii=False)
        if name not in TOOLS:
            raise ErrataError(f"There is no such tool. Call one of: {', '.join(TOOLS)}.")
        memory = self.hooks.memory_for(name, arguments)
        if memory.project.root is None:
            # The start folder may have become a project since, with no hook to say so.
            memory = memory.at(memory.settings.start) or memory
        answer = TOOLS[name].call(memory, arguments)
        # They stay for the hooks, which show them to the user. Some clients have no hooks.
        warnings = [warning for warning in dict.fromkeys(memory.warnings) if warning not in self._warned]
        self._warned.update(warnings)
        return "\n".join([answer, *map(notices.warning_notice, warnings)])


class _Requests(io.TextIOWrapper):
    """Standard input, which no child process is to read from."""

    def __init__(self) -> None:
        super().__init__(os.fdopen(os.dup(0), "rb"), encoding="utf-8", errors="replace")
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return whole_characters(super().readline(size))


def _prompt(skill: prompts.Skill) -> types.Prompt:
    arguments = [types.PromptArgument(name="text", description=skill.hint, required=False)]
    return types.Prompt(
        name=skill.name, description=skill.description, arguments=arguments if skill.hint else []
    )


def definition(tool: Tool) -> types.Tool:
    hints = {"read_only_hint": True} if tool.read_only else {"destructive_hint": tool.destructive}
    # They touch the user's own records alone. Without the hint, some clients ask before every call.
    hints["open_world_hint"] = False
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.schema,
        annotations=types.ToolAnnotations.model_validate(hints),
        _meta={"anthropic/alwaysLoad": True} if tool.always_loaded else None,
    )
