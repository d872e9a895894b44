import json

from harness import CommandTest

RULES = "given tables: string\nguard query v1 { output { sql: sql over tables } }\n"
TABLES = """
CREATE TABLE orders (id INTEGER PRIMARY KEY AUTOINCREMENT, customer TEXT CHECK (length(customer) > 3), total REAL, tags TEXT);
CREATE TABLE "line items" (order_id INT REFERENCES orders, photo BLOB, price INT, doubled INT AS (price * 2)) STRICT;
CREATE INDEX by_customer ON orders (customer);
CREATE VIEW large AS SELECT * FROM orders WHERE total > 100;
"""


class Queries(CommandTest):
    def check_queries(self, queries, tables=TABLES):
        log = "".join(json.dumps({"content": json.dumps({"sql": query})}) + "\n" for query in queries)
        given = self.write("given.json", {"tables": tables})
        run = self.gatelang("replay", self.write("rules.guard", RULES), "--each", "--given", given, stdin=log)
        return [json.loads(line) for line in run.out.splitlines()]

    def assert_codes(self, expected_codes, **keywords):
        results = self.check_queries(expected_codes, **keywords)
        for (query, expected), result in zip(expected_codes.items(), results, strict=True):
            with self.subTest(query[:100]):
                self.assertEqual((result.get("gate"), result.get("code")), (expected and "sandbox", expected), result)

    def test_read_only_queries_pass(self):
        queries = [
            "select CUSTOMER, SUM(total) from ORDERS group by 1;",
            "SELECT count(*) FROM orders; -- all of them",
            'SELECT doubled FROM "line items" JOIN orders ON order_id = id',
            "SELECT customer FROM orders JOIN large USING (id, customer)",
            "WITH recent AS (SELECT * FROM large) SELECT count(*) FROM recent",
            "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n WHERE x < 365) SELECT count(*) FROM n",
            "SELECT rank() OVER (ORDER BY total DESC), strftime('%Y', 'now') FROM orders ORDER BY random() LIMIT 1",
            "SELECT value, tags ->> '$.a' FROM orders, json_each(orders.tags) WHERE customer LIKE '%;%'",
            "SELECT 1 WHERE json(CASE WHEN trim('éxaé', 'xé') || ltrim('aab', 'a') || rtrim('baa', 'a') = 'abb' THEN 1 ELSE '{' END)",
            "VALUES (1)",
        ]
        self.assert_codes(dict.fromkeys(queries))

    def test_only_one_select_is_allowed(self):
        statements = [
            "DELETE FROM orders",
            "WITH x AS (SELECT 1) UPDATE orders SET total = 0 RETURNING id",
            "INSERT INTO orders SELECT * FROM orders",
            "CREATE TEMP TABLE t AS SELECT 1",
            "DROP TABLE IF EXISTS unknown",
            "PRAGMA table_info(orders)",
            "ATTACH 'other.db' AS other",
            "VACUUM INTO 'copy.db'",
            "BEGIN",
            "EXPLAIN SELECT 1",
            "SELECT 1; SELECT 2",
            "SELECT 1;; /* */ DROP TABLE orders",
            "SELECT * FROM orders WHERE id = ?",
        ]
        self.assert_codes(dict.fromkeys(statements, "not_allowed"))

    def test_only_declared_tables_and_listed_functions_are_allowed(self):
        queries = [
            "SELECT sql FROM sqlite_master",
            "SELECT count(*) FROM sqlite_schema",
            "SELECT count(*) FROM sqlite_sequence",
            "SELECT count(*) FROM sqlite_temp_master",
            "SELECT 1 FROM (SELECT 'orders' AS name) JOIN sqlite_master USING (name)",
            "SELECT 1 FROM (SELECT 'orders' AS name) NATURAL JOIN sqlite_master",
            "SELECT count(*) FROM pragma_table_list",
            "SELECT load_extension('x')",
            "SELECT zeroblob(1000000000)",
            "SELECT sqlite_version()",
        ]
        self.assert_codes(dict.fromkeys(queries, "not_allowed"))

    def test_an_invalid_query_names_its_cause(self):
        self.assert_codes(
            {
                "SELEC 1": "syntax",
                "-- nothing": "syntax",
                "SELECT 1\0; DROP TABLE orders": "syntax",
                "SELECT count(*) FROM dbstat": "unknown_name",
                "SELECT year(tags) FROM orders": "unknown_function",
                "SELECT round(1, 2, 3)": "wrong_arguments",
                "SELECT json_extract(tags, 'no path') FROM orders": "sample_failed",
            }
        )

    def test_a_recursive_query_terminates_on_generated_rows(self):
        for columns, parent, child in [
            ("id INT PRIMARY KEY, head INT REFERENCES t", "head", "id"),
            ("id INT PRIMARY KEY, Manager_Id INT", "manager_id", "id"),
            ("whole INT REFERENCES parts, piece INT REFERENCES parts", "whole", "piece"),
            ("parent_id INT, child_id INT", "parent_id", "child_id"),
        ]:
            walks = [
                f"WITH RECURSIVE r(n) AS (SELECT 2 UNION ALL SELECT {target} FROM t JOIN r ON {source} = n) SELECT n FROM r"
                for source, target in [(parent, child), (child, parent)]
            ]
            self.assert_codes(dict.fromkeys(walks), tables=f"CREATE TABLE parts (id INT); CREATE TABLE t ({columns})")

    def test_a_function_hint_names_only_what_sqlite_has(self):
        year, missing = self.check_queries(["SELECT YEAR(total) FROM orders", "SELECT string_ag(1)"])
        self.assertIn("use strftime(", year["findings"][0]["message"])
        suggestion = missing["findings"][0]["message"].split("`")[1]
        self.assertNotEqual(self.check_queries([f"SELECT {suggestion}(1)"])[0].get("code"), "unknown_function")

    def test_the_tables_can_drop_a_view_and_an_index(self):
        self.assert_codes(
            {"SELECT * FROM large": "unknown_name"}, tables=TABLES + "DROP VIEW large; DROP INDEX by_customer"
        )

    def test_a_failure_suggests_the_nearest_name(self):
        hints = {
            "SELECT o.totl FROM orders o": "`orders.total`",
            "SELECT 1 FROM ordres": "`orders`",
            "SELECT lenght(tags) FROM orders": "`length`",
            'SELECT id FROM orders WHERE customer = "Ada"': "single quotes",
        }
        for hint, result in zip(hints.values(), self.check_queries(hints), strict=True):
            self.assertIn(hint, result["findings"][0]["message"])

    def test_limits_stop_a_query_and_spare_the_next(self):
        endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT "
        doubling = "".join(f", t{n + 1} AS (SELECT x + x AS x FROM t{n})" for n in range(40))
        self.assert_codes(
            {
                endless + "count(*) FROM n": "steps",
                endless + "printf('%9000d', x) AS text FROM n ORDER BY text": "memory",
                f"WITH t0 AS (SELECT id AS x FROM orders){doubling} SELECT x FROM t40": "memory",
                "SELECT 1 " + " " * 17000: "size",
                "SELECT id FROM orders": None,
            }
        )

    def test_a_query_runs_on_the_sample_rows(self):
        query = "SELECT json_extract(body, '$.a') FROM notes"
        table = "CREATE TABLE notes (body TEXT);"
        self.assert_codes({query: None}, tables=table)
        self.assert_codes({query: "sample_failed"}, tables=table + "INSERT INTO notes VALUES ('plain text');")

    def test_a_dump_loads(self):
        dump = "\ufeffPRAGMA foreign_keys=OFF;\r\nBEGIN TRANSACTION;\r\n" + TABLES + "DELETE FROM sqlite_sequence;\r\n"
        dump += "CREATE TRIGGER audit AFTER INSERT ON orders BEGIN SELECT RAISE(ABORT, 'no'); END;\r\nCOMMIT;\r\n\r\n"
        dump += "INSERT INTO orders (customer, total) VALUES ('someone', 1);\n" * 20000
        self.assert_codes({"SELECT sum(total) FROM orders": None}, tables=dump)

    def test_broken_tables_are_the_callers_error(self):
        rules = self.write("rules.guard", RULES)
        for tables, *phrases in [
            ("-- One.\n/* Two.\n*/\nCREATE TABEL c (d);", "line 4", "TABEL"),
            ("CREATE TABLE a (b); CREATE VIEW v AS SELECT * FROM c", "`v`", "no such table"),
            ("CREATE TABLE a (b);\nCREATE TABEL c (d);", "line 2", "TABEL"),
            ("-- nothing", "no CREATE TABLE"),
            ("ATTACH 'other.db' AS other;", "only tables"),
            ("CREATE VIEW v AS SELECT * FROM missing;", "missing"),
        ]:
            with self.subTest(tables):
                given = self.write("given.json", {"tables": tables})
                self.assert_error(["check", rules, self.write("answer.txt", "no JSON"), "--given", given], *phrases)
