"""Run rules.sql on odd.csv in SQLite, and expect the rows that fraudd flagged."""

import csv
import sqlite3
from pathlib import Path

with Path("odd.csv").open(newline="", encoding="utf-8") as file:
    header, *rows = csv.reader(file)
names = ['"' + name.replace('"', '""') + '"' for name in header]
db = sqlite3.connect(":memory:")
db.execute(f"CREATE TABLE payments (n INTEGER, {names[0]} REAL, {names[1]} REAL, {names[2]} TEXT)")
db.executemany(
    "INSERT INTO payments VALUES (?, ?, ?, ?)",
    [(n, *(cell or None for cell in row[:3])) for n, row in enumerate(rows)],
)
selected = [row[0] for row in db.execute(Path("rules.sql").read_text(encoding="utf-8"))]
flagged = [int(n) for n in Path("flagged.txt").read_text().split()]
assert flagged
assert selected == flagged, set(selected) ^ set(flagged)
