# auto takes Docker when an engine answers, and otherwise bubblewrap.
engine: auto
# The user and group that code runs as when root starts stillruns. No account need have it.
unprivileged_id: 61917
