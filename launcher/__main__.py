"""`serve PROJECT` is the plugin's MCP server, `install` its installer and `check` its start-up hook."""

import os
import sys
from pathlib import Path

from launcher import install, lockout, start
from launcher.environment import locate


def main(arguments: list[str]) -> None:
    environment = locate(Path(__file__).parent.parent, Path(os.environ["CLAUDE_PLUGIN_DATA"]))
    match arguments:
        case ["serve", project]:
            start.serve(environment, Path(project))
        case ["install"]:
            install.run(environment)
        case ["check"]:
            lockout.announce()
        case _:
            sys.exit(__doc__)


main(sys.argv[1:])
