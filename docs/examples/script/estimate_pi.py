"""Estimate pi by throwing darts, with the standard library alone."""

import csv
import random

darts = random.Random(1)
with open("estimates.csv", "w", newline="") as file:
    table = csv.writer(file)
    table.writerow(["throws", "estimate"])
    for throws in (100, 1_000, 10_000):
        hits = sum(darts.random() ** 2 + darts.random() ** 2 <= 1 for _ in range(throws))
        table.writerow([throws, 4 * hits / throws])
        print(f"{throws} throws: {4 * hits / throws}")
