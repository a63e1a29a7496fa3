"""The bundle's entry point."""

import os
import sys
from pathlib import Path

from errata.cli import main

# The bundle's folder is no project, even where the home folder is a git repository.
os.chdir(Path.cwd().anchor)
sys.exit(main(["serve"]))
