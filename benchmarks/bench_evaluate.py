"""The CPU time, disk and memory that `evaluate` takes, beside a plain script that sends the same requests.

The judge is a mock in this process, so its work is not counted. `python bench_evaluate.py [cpu|memory] [FOLDER]`
"""

import base64
import io
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import corpus, run_measured
from PIL import Image, ImageOps

from support.endpoint import Call, FakeEndpoint
from support.scoring import answering

MODELS = 4


def write_benchmark(folder: Path, samples: int, models: int, side: int) -> None:
    """Sources in JPEG and outputs in PNG. No two are alike, so nothing is saved by a cache."""
    paths = sorted(corpus("photos").glob("*.jpg"))[:40]
    photos = [ImageOps.fit(Image.open(path).convert("RGB"), (side, side)) for path in paths]
    names = ["images", *(f"outputs/model{number}" for number in range(models))]
    for name in names:
        (folder / name).mkdir(parents=True)
    for sample in range(samples):
        image = photos[sample % len(photos)].copy()
        for number, name in enumerate(names):
            image.paste(
                (sample % 16 * 16, sample // 16 % 16 * 16, sample // 256 * 16), (number * 24, 0, number * 24 + 24, 24)
            )
            image.save(folder / name / f"{sample}.{'png' if number else 'jpg'}", quality=92, compress_level=1)
    rows = [f"{sample},images/{sample}.jpg,Change thing {sample}." for sample in range(samples)]
    (folder / "samples.csv").write_text("\n".join(["id,image,instruction", *rows]))


def plain_script(folder: Path, url: str, samples: int) -> None:
    """What a benchmark's own script does: for each of VIEScore's two calls, open and encode the images, and ask."""
    import openai

    def part(path: Path) -> dict:
        stream = io.BytesIO()
        Image.open(path).convert("RGB").save(stream, "JPEG")
        return {
            "type": "image_url",
            "image_url": {"url": "data:image/jpeg;base64," + base64.b64encode(stream.getvalue()).decode()},
        }

    client = openai.OpenAI(base_url=url, api_key="none")
    for model in (folder / "outputs").iterdir():
        for sample in range(samples):
            output = model / f"{sample}.png"
            for paths in ([folder / f"images/{sample}.jpg", output], [output]):
                content = [*map(part, paths), {"type": "text", "text": "d1: Is it good?"}]
                client.chat.completions.create(model="mock", messages=[{"role": "user", "content": content}])


def evaluating(folder: Path, url: str, samples: int) -> list[object]:
    options = ["--out", folder / f"results-{samples}", "--limit", samples, "--judge-url", url, "--judge-model", "mock"]
    return [sys.executable, "-P", "-m", "editwright", "evaluate", folder / "samples.csv", folder / "outputs", *options]


def cpu_seconds(command: list[object]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*map(str, command)], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure_cpu(folder: Path, url: str, samples: int = 130) -> None:
    """A run on one sample shows what starting costs, which is taken off."""
    write_benchmark(folder, samples, MODELS, 1024)
    for name, sizes, command in (
        ("evaluate", samples, lambda count: evaluating(folder, url, count)),
        ("plain script", 30, lambda count: [sys.executable, __file__, "plain", folder, url, count]),
    ):
        start = cpu_seconds(command(1))
        each = (cpu_seconds(command(sizes)) - start) / (MODELS * (sizes - 1))
        print(f"{name}: {1000 * each:.1f} ms of CPU an output, and {start:.1f} s to start", flush=True)
    results = folder / f"results-{samples}"
    assert all(model["scored"] == samples for model in json.loads((results / "results.json").read_text())["models"])
    for name, top in (("results", results), ("the outputs themselves", folder / "outputs")):
        size = sum(path.stat().st_size for path in top.rglob("*") if path.is_file())
        print(f"{name}: {size / 1e6 / (MODELS * samples):.3f} MB an output", flush=True)


def measure_memory(folder: Path, url: str) -> None:
    write_benchmark(folder, 3000, 1, 256)
    for samples in (300, 3000):
        _, peak = run_measured(evaluating(folder, url, samples))
        print(f"{samples:,} samples of 256 px: {1000 * peak:.0f} MB at the peak", flush=True)


def main(parts: list[str], folder: Path) -> None:
    judge = FakeEndpoint()

    def answer(call: Call) -> object:
        judge.calls.clear()  # They hold their images.
        return answering(call, 7)

    judge.script = answer
    for part in parts:
        {"cpu": measure_cpu, "memory": measure_memory}[part](folder / part, judge.url)


if sys.argv[1:2] == ["plain"]:
    plain_script(Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
else:
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1:2] or ["cpu", "memory"], Path(sys.argv[2] if sys.argv[2:] else scratch))
