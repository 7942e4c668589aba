"""`python -m nowthen` is the `nowthen` command."""

import sys

from nowthen.cli import main

sys.exit(main())
