"""Three common faults: an undeclared import, a path from another machine, no output folder."""

import pandas as pd

scores = pd.read_csv("C:\\Users\\me\\study\\Data\\Scores.csv")
scores.groupby("group").mean().to_csv("results/means.csv")
