import json


def test_the_definitions_that_the_model_sees_stay_within_their_budget(agent):
    visible = [tool for tool in agent.tools() if tool.name != "hook"]
    dumped = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in visible]
    size = len(json.dumps(dumped, separators=(",", ":")))
    assert size <= 12_000
