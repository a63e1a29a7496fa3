"""Ranking: which records fit a text, by meaning and by keywords."""

import os

# Both libraries report to their makers unless they find these when they are first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
