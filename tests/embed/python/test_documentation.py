import doctest
import re

import pytest
from support import ROOT, make_tool_completion, serve_mock_provider


@pytest.mark.parametrize("name", ["python.md", "python-streaming.md"])
def test_documentation_examples(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    # A blank line ends an example's output.
    page = (ROOT / "docs" / name).read_text(encoding="utf-8").replace("```\n", "\n")
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(page, {}, name, None, 0))
    assert outcome.attempted > 0 and outcome.failed == 0


def test_streaming_examples_that_call_an_sdk(monkeypatch):
    page = (ROOT / "docs" / "python-streaming.md").read_text(encoding="utf-8")
    note = '{"title": "Clean the pins", "minutes": 15}'
    script = note, make_tool_completion(("save_note", {"minutes": 5})), note.replace("15", "90"), note
    with serve_mock_provider(*script) as (url, _):
        for name, value in {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "unused", "no_proxy": "127.0.0.1"}.items():
            monkeypatch.setenv(name, value)
        exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), variables := {})
    assert variables["result"].value == variables["final"].value == {"title": "Clean the pins", "minutes": 15}
    assert (variables["arguments"], len(variables["receipt"].attempts)) == ([{"minutes": 5}], 2)
