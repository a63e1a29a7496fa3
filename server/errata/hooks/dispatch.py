"""Which handlers answer which event, and in what order."""

from errata.hooks import (
    action,
    announcements,
    briefing,
    feedback,
    guard,
    holding,
    permissions,
    prompt,
    review,
    saves,
    tracking,
)
from errata.hooks.enforcement import Enforcement
from errata.hooks.hook import Hook


def handle(hook: Hook) -> None:
    match hook.event.hook_event_name:
        case "SessionStart":
            briefing.at_session_start(hook)
        case "SubagentStart":
            briefing.brief(hook)
            prompt.expect_a_task(hook)
        case "UserPromptSubmit":
            prompt.at_prompt(hook)
        case "PreToolUse":
            _before_tool(hook)
        case "PostToolUse":
            tracking.after_tool(hook)
            saves.after_tool(hook)
            action.after_tool(hook)
        case "PostToolUseFailure":
            tracking.after_tool(hook)
            action.after_failure(hook)
        case "Stop":
            Enforcement(hook).at_stop()
            review.at_stop(hook)
        case "PostToolBatch":
            # It follows every step, and needs no look at the files.
            feedback.after_batch(hook)
            return
    announcements.announce(hook)


def _before_tool(hook: Hook) -> None:
    Enforcement(hook).before_tool()
    if hook.event.own_tool:
        permissions.approve_if_harmless(hook)
        return
    guard.ask_before_personal_choices(hook)
    holding.before_tool(hook)
    action.before_tool(hook)
    tracking.before_tool(hook)
