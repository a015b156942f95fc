# SPDX-License-Identifier: MIT
"""Usage: python3 -m tests.spirv.compare_corpus FOLDER

Runs `valkc --validate` and `spirv-val --target-env vulkan1.3` on every .spv file under FOLDER, and
lists those on which they disagree. spirv-val's verdicts are kept in build/, by each file's hash.
"""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
SPIRV_VAL = [BUILD / "conda/bin/spirv-val", "--target-env", "vulkan1.3"]


def objection(*command):
    """What a validator says if it refuses, or None."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode not in (0, 1):
        sys.exit(f"{' '.join(map(str, command))} ended with {done.returncode}\n{done.stderr}")
    return done.stderr.strip() if done.returncode else None


def main(folder):
    paths = sorted(Path(folder).rglob("*.spv"))
    if not paths:
        sys.exit(f"there is no .spv file under {folder}")

    version = subprocess.check_output([SPIRV_VAL[0], "--version"]).splitlines()[0]
    cache = BUILD / "spirv-val-verdicts.json"
    verdicts = json.loads(cache.read_text()) if cache.exists() else {}
    agreed = refused = 0
    for path in paths:
        key = hashlib.sha256(version + path.read_bytes()).hexdigest()
        if key not in verdicts:
            verdicts[key] = objection(*SPIRV_VAL, path)
        theirs, ours = verdicts[key], objection(BUILD / "valkc", "--validate", path)
        if (theirs is None) == (ours is None):
            agreed += 1
            refused += ours is not None
        else:
            print(f"{path}\n  spirv-val: {theirs or 'valid'}\n  {ours or 'valkc: valid'}")

    cache.write_text(json.dumps(verdicts))
    print(f"{agreed} of {len(paths)} verdicts agree with {version.decode()}; both refuse {refused}")
    return agreed != len(paths)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 and sys.argv[1][0] != "-" else __doc__)
