"""`gatelang fmt` on functions, `let`, spreads, quotes, free text and SQL."""

from harness import CommandTest

UNFORMATTED = """\
extern   fn in_stock( item:string , count :int ):bool
fn get_amount (line:Line):number=line.quantity*line.price
fn is_large(line: Line): bool =
        get_amount(line)>100
type Order{
... Base
quote:quote   from document   as span
let   total=sum(lines,line=>get_amount(line))
due:date where it>today()   message "past"   else parse_date( it )
rule known:status  not   in(["a"])implies(total  is   number)else   escalate
digits=find_all(quote,/\\d+, ?/)
}
junk Cards{card:/[0-9]+/   checksum   luhn}
type Short{...Base,...Other,let n=1}
guard reply v1{
output text
without Secrets+PersonalData
links   in map(passages,passage=>passage.url)
cites passages   by id
else   redact
}
test "t"{stub in_stock (item,count)=count>0
answer 1}
guard query v1{output{sql:sql   over tables,f:formula over fields   defines   id}}
"""
FORMATTED = """\
extern fn in_stock(item: string, count: int): bool
fn get_amount(line: Line): number = line.quantity * line.price
fn is_large(line: Line): bool =
  get_amount(line) > 100
type Order {
  ...Base
  quote: quote from document as span
  let total = sum(lines, line => get_amount(line))
  due:   date where it > today() message "past" else parse_date(it)
  rule known: status not in (["a"]) implies (total is number) else escalate
  digits = find_all(quote, /\\d+, ?/)
}
junk Cards { card: /[0-9]+/ checksum luhn }
type Short { ...Base, ...Other, let n = 1 }
guard reply v1 {
  output text
    without Secrets + PersonalData
    links in map(passages, passage => passage.url)
    cites passages by id
    else redact
}
test "t" {
  stub in_stock(item, count) = count > 0
  answer 1
}
guard query v1 { output { sql: sql over tables, f: formula over fields defines id } }
"""


class FmtExtraction(CommandTest):
    def assert_formats(self, source, expected):
        self.assertEqual(self.gatelang("fmt", stdin=source).out, expected)
        self.assertEqual(self.gatelang("fmt", stdin=expected).out, expected)

    def test_each_form_has_the_standard_layout(self):
        self.assert_formats(UNFORMATTED, FORMATTED)

    def test_a_line_break_before_an_operator_is_kept(self):
        self.assert_formats("const A = 1\nnot\tin [1]\nimplies true", "const A = 1\n  not in [1]\n  implies true\n")

    def test_fields_can_be_named_like_the_keywords(self):
        self.assert_formats(
            "type A{let:int,fn:int,quote:string,is:bool,implies=is}",
            "type A { let: int, fn: int, quote: string, is: bool, implies = is }\n",
        )

    def test_an_amended_field_does_not_continue_the_previous_item(self):
        for previous, name in [("a: string", "without"), ("a: string", "cites"), ("a = b", "implies"), ("a = b", "is")]:
            with self.subTest(name):
                source = f'type A = schema "a.json" with {{\n  {previous},\n  {name} else ""\n}}\n'
                self.assert_formats(source, source.replace(",", ""))

    def test_a_spread_after_an_open_range(self):
        self.assert_formats("type A {\nn: int in 1..,\n...Base\n}", "type A {\n  n: int in 1..\n  ...Base\n}\n")
