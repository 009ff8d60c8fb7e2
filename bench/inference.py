"""The time of one image in exported C and in ONNX Runtime, for the best model of each study."""

import argparse
import subprocess

from bench.measuring import absolute, new_lab, print_head, print_row
from tests.system.c_programs import CModel
from tests.system.harness import BROOD

TARGETS = ["-march=native", "-msse4.2"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("studies", type=absolute, nargs="+", help="folders of image studies")
flags = parser.parse_args()

print_head(["study", "MACs", "scratch, bytes", "ONNX Runtime, µs", *(f"`{t}`" for t in TARGETS)])
for study in flags.studies:
    with new_lab() as lab:
        lab.run("export", study, "model.onnx")
        api = lab.start("show", study).dashboard()
        macs = api.get(f"/v1/individuals/{api.get('/v1/study')['best']['id']}")["metrics"]["macs"]
        models = []
        for target in TARGETS:
            source = lab.folder / target / "model.c"
            source.parent.mkdir()
            lab.run("export", study, source)
            models.append(CModel(source, ["-O2", target]))
        scratch = models[0]["SCRATCH_BYTES"]
        command = [BROOD.with_name("brood-inference"), lab.folder / "model.onnx", scratch]
        command += [model.file for model in models]
        printed = subprocess.check_output([str(word) for word in command])
    runtime, *own = map(float, printed.split())
    cells = [f"{time:,.1f} ({runtime / time:.1f} times as fast)" for time in own]
    print_row(study.name, f"{macs:,}", f"{scratch:,}", f"{runtime:,.1f}", *cells)
