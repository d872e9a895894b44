import re

import framework_drivers  # noqa: F401  It turns tracing off.
import pytest
from support import ROOT, make_tool_completion, serve_mock_provider

PAGE = (ROOT / "docs" / "python-frameworks.md").read_text(encoding="utf-8")
DEFINITIONS, *EXAMPLES, STREAMING = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
EXAMPLES[-1] += STREAMING


@pytest.mark.parametrize("example", EXAMPLES, ids=["pydantic_ai", "langchain", "openai_agents"])
def test_framework_example(example, monkeypatch):
    script = '{"cents": 900}', '{"cents": "50"}', make_tool_completion(("refund", {"cents": 300}))
    with serve_mock_provider(*script) as (url, _):
        for name, value in {"OPENAI_BASE_URL": url, "OPENAI_API_BASE": url, "OPENAI_API_KEY": "unused"}.items():
            monkeypatch.setenv(name, value)
        variables = {"__name__": __name__}
        exec(DEFINITIONS + example, variables)
    assert (variables["ticket"].cents, len(variables["approvals"])) == (50, 1)
