"""The workflow: from configs to a plan of cached jobs, and the script that each job runs.

compose.py and schema.py turn configs into settings; plan.py turns settings into jobs (jobs.py);
Snakemake orders the jobs (rules.py) and starts runner.py for each; results.py hands over the files.
"""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the Snakefile, workflow/ and config/ inside the package. A checkout has them at its top.
HOME = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
SNAKEFILE = HOME / "Snakefile"
