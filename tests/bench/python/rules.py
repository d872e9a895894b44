"""What the example guards do beyond their schemas, by hand: salvage, junk, rules and repairs.

Every Python peer uses it. A clean answer is decoded straight into the peer's typed records and meets the rules there.
Repairs are tried, on plain data, only once that has failed.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

# The outcome, the gate and the value.
Result = tuple[str, str | None, Any]
Guard = Callable[[str, Any], Result]
Record = dict[str, Any]

SHAPES: Record = json.loads((Path(__file__).parent.parent / "shapes.json").read_text())
VERDICT_SHAPE = SHAPES["invoices"]["properties"]["verdicts"]["items"]["properties"]
RISKS = VERDICT_SHAPE["risk"]["enum"]
REASONS = VERDICT_SHAPE["reasons"]["items"]["enum"]
CITABLE = VERDICT_SHAPE["evidence"]["items"]["properties"]["field"]["enum"]

# Five junk patterns and the recipe's own. Those that open a string are joined with the test for a blank one.
bad_opening = re.compile(r"\s*(?:$|[,;:]|(?:wait|hmm+)\s*[,—…]|I(?:'m| am) sorry, but|buy now\b)", re.I).match
format_talk = re.compile(r"\b(?:output|response) (?:must|should) be (?:\w+ )?JSON\b").search
disclaimer = re.compile(r"\b[Aa]s an AI\b").search
numeral = re.compile(r"-?\d+(?:\.\d+)?").fullmatch


@dataclass
class Codec:
    """A peer's compiled shape. Each function raises one of `errors` for input that does not fit."""

    decode: Callable[[str], Any]
    decode_plain: Callable[[str], Any]
    convert: Callable[[Any], Any]
    errors: tuple[type[Exception], ...]


def is_unusable(text: str) -> object:
    return bad_opening(text) or ("JSON" in text and format_talk(text)) or ("AI" in text and disclaimer(text))


def unquoted(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) and numeral(value) else value


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def release(value: Any, outcome: str, _given: Any) -> Result:
    return outcome, None, value


def reject(gate: str, _given: Any) -> Result:
    return "rejected", gate, None


def guard(
    codec: Codec,
    brackets: str,
    mend: Callable[[Any], Any],
    finish: Callable[[Any, str, Any], Result],
    fail: Callable[[str, Any], Result] = reject,
) -> Guard:
    decode, errors = codec.decode, codec.errors

    def repair(text: str, given: Any) -> Result:
        inner = text[text.find(brackets[0]) : text.rfind(brackets[1]) + 1]
        if len(inner) != len(text):
            try:
                return finish(decode(inner), "repaired", given)
            except errors:
                pass
        try:
            plain = codec.decode_plain(inner)
        except errors:
            return fail("parse", given)
        try:
            return finish(codec.convert(mend(plain)), "repaired", given)
        except errors:
            return fail("schema", given)

    def check(text: str, given: Any) -> Result:
        try:
            value = decode(text)
        except errors:
            return repair(text, given)
        return finish(value, "accepted", given)

    return check


def coerced(shape: Record, value: Any) -> Any:
    """Drops unknown keys and unquotes numbers and truth values."""
    kind = shape.get("type")
    if kind == "object" and isinstance(value, dict):
        return {key: coerced(inner, value[key]) for key, inner in shape["properties"].items() if key in value}
    if kind == "array" and isinstance(value, list):
        return [coerced(shape["items"], item) for item in value]
    if kind == "boolean" and isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower(), value)
    return unquoted(value) if kind in ("integer", "number") else value


def repair_order(order: Record) -> Record:
    return order | {key: unquoted(order.get(key)) for key in ("quantity", "unit_cents", "total_cents")}


def finish_order(order: Any, outcome: str, _given: Any) -> Result:
    if order.total_cents == order.quantity * order.unit_cents:
        return outcome, None, order
    return "rejected", "rule", None


def finish_recipe(recipe: Any, outcome: str, _given: Any) -> Result:
    texts = [recipe.title, recipe.summary]
    for step in recipe.steps:
        texts += step.heading, step.body
    texts += recipe.tips
    for text in filter(is_unusable, texts):
        return "rejected", "junk" if text.strip() else "schema", None
    return outcome, None, recipe


def has_id(record: Any) -> bool:
    return isinstance(record, dict) and isinstance(record.get("doc_id"), str)


def repair_verdict(verdict: Record) -> Record:
    confidence, explanation = unquoted(verdict.get("confidence")), verdict.get("explanation")
    return {
        "doc_id": verdict["doc_id"],
        "risk": verdict["risk"] if verdict.get("risk") in RISKS else "review",
        "reasons": [reason for reason in listed(verdict.get("reasons")) if reason in REASONS],
        "explanation": explanation if isinstance(explanation, str) else "",
        "evidence": [
            {"doc_id": cited["doc_id"], "field": cited["field"]}
            for cited in listed(verdict.get("evidence"))
            if has_id(cited) and cited.get("field") in CITABLE
        ],
        "confidence": min(1, max(0, confidence)) if type(confidence) in (int, float) else 0,
    }


def repair_invoices(answer: Record) -> Record:
    verdicts = answer.get("verdicts")
    return {"verdicts": list(map(repair_verdict, filter(has_id, verdicts)))} if isinstance(verdicts, list) else answer


def apply_verdict_rules(verdict: Any, documents: dict[str, Record]) -> bool:
    """Quotes the evidence and applies the rules. True if that repaired anything."""
    evidence = []
    for cited in verdict.evidence:
        document = documents.get(cited.doc_id)
        if document and (value := document.get(cited.field)) and not value.isspace():
            cited.quote = f"{document.get('invoice_number') or document.get('vendor') or cited.doc_id} · {value}"
            evidence.append(cited)
    dropped = len(evidence) != len(verdict.evidence)
    if dropped:
        verdict.evidence = evidence
    if is_unusable(verdict.explanation):
        if verdict.explanation.strip():
            verdict.explanation = ""
    elif evidence or verdict.risk != "block":
        return dropped
    verdict.risk = "review"
    return True


def make_unchecked_verdict(doc_id: str) -> Record:
    explanation = "This invoice was not checked."
    return dict(doc_id=doc_id, risk="review", reasons=[], explanation=explanation, evidence=[], confidence=0)


def finish_invoices(answer: Any, outcome: str, given: Record) -> Result:
    documents = {document["doc_id"]: document for document in given["invoices"]}
    expected_ids = list(documents)
    for document in given["history"]:
        documents[document["doc_id"]] = document
    for verdict in answer.verdicts:
        if apply_verdict_rules(verdict, documents):
            outcome = "repaired"
    if [verdict.doc_id for verdict in answer.verdicts] == expected_ids:
        return outcome, None, answer
    first = {verdict.doc_id: verdict for verdict in reversed(answer.verdicts)}
    return (
        "repaired",
        None,
        {"verdicts": [first.get(doc_id) or make_unchecked_verdict(doc_id) for doc_id in expected_ids]},
    )


def escalate(gate: str, given: Record) -> Result:
    return "fallback", gate, {"verdicts": [make_unchecked_verdict(invoice["doc_id"]) for invoice in given["invoices"]]}


def make_guard(name: str, codec: Codec) -> Guard:
    if name == "order":
        return guard(codec, "{}", repair_order, finish_order)
    if name == "invoices":
        return guard(codec, "{}", repair_invoices, finish_invoices, escalate)
    brackets = "[]" if SHAPES[name]["type"] == "array" else "{}"
    return guard(codec, brackets, partial(coerced, SHAPES[name]), finish_recipe if name == "recipe" else release)
