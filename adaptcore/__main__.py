import sys

from adaptcore.cli import main

sys.exit(main())
