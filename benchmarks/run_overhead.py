"""What `bearings run -- true` costs, against `python -c pass`, in a clean virtual environment.

Usage: python benchmarks/run_overhead.py [--cpu] [RUNS]

--cpu compares CPU time, for a machine that is not idle.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import measure

BAR = 8
MANY_FOLDERS = 10_000
BACKENDS = ("seatbelt",) if sys.platform == "darwin" else ("bubblewrap", "landlock")


def ratio(label: str, programs: Path, project: Path, runs: int, bar: int | None = BAR) -> tuple[str, str, str, bool]:
    def seconds(*command: object) -> float:
        began = resource.getrusage(resource.RUSAGE_CHILDREN)
        wall = measure.seconds(lambda: subprocess.run(list(map(str, command)), cwd=project, check=True))
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = ended.ru_utime + ended.ru_stime - began.ru_utime - began.ru_stime
        return cpu if "--cpu" in sys.argv else wall

    # In turns, so that both meet the same load.
    pairs = [
        (seconds(programs / "python", "-c", "pass"), seconds(programs / "bearings", "run", "--", "true"))
        for _ in range(runs)
    ]
    bare, confined = map(statistics.median, zip(*pairs, strict=True))
    result = f"{confined / bare:.1f} × ({confined * 1000:.1f} ms against {bare * 1000:.1f} ms)"
    return f"bearings run -- true, {label}", result, f"≤ {bar} ×" if bar else "", not bar or confined <= bar * bare


def main(runs: int) -> int:
    with measure.clean_venv() as programs, measure.scratch_home() as home, tempfile.TemporaryDirectory() as folder:
        project, library = Path(folder, "project"), Path(folder, "library")
        for repository in (project, library):
            subprocess.run(["git", "init", "-q", repository], check=True)
        subprocess.run([programs / "bearings", "dirs", "add", library], cwd=project, check=True, capture_output=True)
        rows = [ratio("two repositories, no settings", programs, project, runs)]
        for backend in BACKENDS:
            (home / "config.toml").write_text(f'[sandbox]\nbackend = "{backend}"\n')
            if subprocess.run([programs / "bearings", "run", "true"], cwd=project).returncode:
                print(f"{backend} does not work here, and was not measured.")
            else:
                rows.append(ratio(f"{backend} chosen in config.toml", programs, project, runs))
        (home / "config.toml").unlink()
        for number in range(MANY_FOLDERS):
            Path(project, "node_modules", str(number % 100), str(number)).mkdir(parents=True)
        rows.append(ratio(f"no settings, {MANY_FOLDERS:,} folders", programs, project, runs, bar=None))
    return measure.report(rows)


if __name__ == "__main__":
    sys.exit(main(next((int(word) for word in sys.argv[1:] if word.isdigit()), 50)))
