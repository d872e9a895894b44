import pickle
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import gatelang
import pydantic
import pytest

RULES = "guard bill v1 { output { due: date, amounts: [number] } }"


class BillModel(pydantic.BaseModel):
    due: date
    amounts: list[Decimal]


@dataclass
class BillData:
    due: date
    amounts: list[Decimal]


@pytest.mark.parametrize("into", [BillModel, BillData])
@pytest.mark.parametrize("amount", ["0.1", "12345678901234567890.123456789"])
def test_dates_are_parsed_and_decimals_are_exact(into, amount):
    result = gatelang.compile(RULES).guard().check(f'{{"due": "2026-02-03", "amounts": [{amount}]}}', into=into)
    assert result.value == into(due=date(2026, 2, 3), amounts=[Decimal(amount)])


@pytest.mark.parametrize("into", [BillModel, BillData])
def test_a_value_that_does_not_fit_is_rejected(into):
    guard = gatelang.compile(RULES.replace("date", "string")).guard()
    result = guard.check('{"due": "next week", "amounts": []}', into=into)
    assert (result.code, result.value, result.findings[-1].path) == ("model_validation", None, "$.due")


def test_as_model_survives_pickling():
    guard = pickle.loads(pickle.dumps(gatelang.from_schema(BillModel, as_model=True).guard()))
    assert guard.check('{"due": "2026-02-03", "amounts": [2]}').value == BillModel(due="2026-02-03", amounts=[2])
