import pickle

import gatelang
import pytest
from gatelang import _settings

RULES = gatelang.compile("guard count v1 { output int }")


@pytest.mark.parametrize(
    "value",
    [
        RULES,
        RULES.guard(),
        gatelang.Schema({"type": "integer"}),
        gatelang.Tools({"name": "ping", "description": "Takes nothing."}),
        gatelang.Formula("1 + 1"),
    ],
)
def test_a_pickle_of_a_later_format_version_is_an_error(value, monkeypatch):
    assert type(pickle.loads(pickle.dumps(value))) is type(value)
    with monkeypatch.context() as patch:
        patch.setattr(_settings, "PICKLE_FORMAT_VERSION", 99)
        saved = pickle.dumps(value)
    with pytest.raises(gatelang.Error, match="format version 99"):
        pickle.loads(saved)
