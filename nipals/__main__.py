"""`python -m nipals`."""

import sys

from nipals.cli.main import main

sys.exit(main())
