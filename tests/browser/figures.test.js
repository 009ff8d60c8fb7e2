// Charts, metrics and failures of a user's program that misbehaves.
import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import { numberIn } from "../../web/src/format.ts";
import { tickLabels, usualRange } from "../../web/src/parts/axes.ts";
import { plainWords, settingBlamedBy } from "../../web/src/wording.ts";
import { Lab } from "./lab.js";

const lab = new Lab();
const { page, errors, link, button, card, sees } = await lab.newVisitor();
afterEach(() => assert.deepEqual(errors.splice(0), []));
after(() => lab.close());

const program = String.raw`
import json, sys
for number, line in enumerate(sys.stdin):
    x = json.loads(line)["payload"]["parameters"]["x"]
    if x < 0.3:
        print(f"\033[31mthe knee slipped at {x}\033[0m", file=sys.stderr, flush=True)
    value = float("nan") if x < 0.3 else -1e9 if number % 30 == 9 else round(x, 1)
    result = {"value": value, "fitness": "fine", "latency_ms": [1, None], "macs": {"a": True}}
    print(json.dumps({"error": "it fell"} if x > 0.9 else {"result": result}), flush=True)
`;
const gaits = ["a slow and careful shuffle", 0.12345, 0.12346];
const parameters = {
  x: { type: "real", min: 0, max: 1 },
  gait: { type: "choice", choices: gaits },
  gains: { type: "vector", size: 70, min: 0, max: 1 },
};
lab.write("walk.py", program);
lab.write("walk.json", { problem: { name: "command", parameters }, algorithm: "random", seed: 1 });
const routerUrl = await lab.start(["router", "--port=0"]).url();
lab.start([
  "worker",
  routerUrl,
  "command",
  "--slots=1",
  "--name=desk",
  "--run=command=python walk.py",
]);
for (const evaluations of ["50", "60"]) {
  const words = ["producer", routerUrl, "walk.json", "--port=0", "--out=walk"];
  await lab.start([...words, "--evaluations", evaluations]).finish();
}
const url = await lab.start(["show", "walk"]).url();
const api = async (path) => (await page.request.get(`${url}/v1/${path}`)).json();

test("ticks are told apart, outliers are found at both ends, and typed numbers are read", () => {
  assert.deepEqual(tickLabels([2400, 2400.2, 2400.4]), ["2,400", "2,400.2", "2,400.4"]);
  assert.deepEqual(tickLabels([0.99995, 0.99996]), ["0.99995", "0.99996"]);
  assert.deepEqual(tickLabels([0, 25_000, 50_000]), ["0", "25K", "50K"]);
  assert.deepEqual(tickLabels([0, 2e-9]), ["0", "2E-9"]);
  assert.deepEqual(usualRange([-1e9, 1, 2, 3]), [1, 3]);
  assert.deepEqual(usualRange([1, 2, 3, 4, 1e9]), [1, 4]);
  assert.deepEqual(usualRange([5, 5, 5, 5, 5, 6]), [5, 6]);
  const converging = Array.from({ length: 40 }, (_, i) => -(0.5 ** i));
  assert.deepEqual(usualRange([-1e6, ...converging]), [-1, converging.at(-1)]);
  const typed = ["12,500", "1 000 000", "0,125", "2,5", " -1,234.5", "1e3", "1,2,3"];
  assert.deepEqual(
    typed.map((text) => numberIn(text)),
    [NaN, 1e6, 0.125, 2.5, -1234.5, 1000, NaN],
  );
  assert.deepEqual(
    ["12,500", "1,999,000", "2M", "1.1K", "1,5 M", "M", "1,500K"].map((text) =>
      numberIn(text, "likely"),
    ),
    [12500, 1999000, 2e6, 1100, 1.5e6, NaN, NaN],
  );
});

test("messages lose their flags and byte counts, and name their field", () => {
  const names = ["name", "resize", "ball_class", "max_macs", "classes", "outputs", "parameters"];
  for (const [message, plain, field] of [
    [
      "a--b.png is 9x9; pass --resize 32 to scale it",
      "a--b.png is 9x9; set “Resize” to 32 to scale it",
      "resize",
    ],
    ["name the ball's with --ball-class", "name the ball's with “Ball class”", "ball_class"],
    ["max_macs is 9, but it needs 123456", "max_macs is 9, but it needs 123,456", "max_macs"],
    ["x has 1 classes; name the folder", "x has 1 classes; name the folder", undefined],
    ["the name a is taken", "the name a is taken", "name"],
    ['parameter "x": it needs "min"', 'parameter "x": it needs "min"', "parameters"],
    [
      'say which: write {"problem": {"outputs": ["C"]}} into a study file, and pass that with --data x',
      "say which: name them under “Outputs”",
      "outputs",
    ],
    [
      "this route takes bodies of up to 16777216 bytes",
      "the file is too large, as this server takes up to 16 MB",
      undefined,
    ],
  ]) {
    assert.deepEqual([plainWords(message), settingBlamedBy(message, names)], [plain, field]);
  }
});

test("filters take numbers as the page prints them, and say what they cannot read", async () => {
  await page.goto(`${url}/#/individuals`);
  const filter = page.getByLabel("Fitness at least");
  for (const [typed, sent] of [
    ["-1,999,000", "-1999000"],
    ["2M", "2000000"],
  ]) {
    const asked = page.waitForRequest(new RegExp(`individuals\\?min_fitness=${sent}$`));
    await filter.fill(typed);
    await filter.press("Enter");
    await asked;
  }
  await sees("None matches");
  await filter.fill("much");
  await filter.press("Enter");
  await sees("This is no number");
  await page.locator("tbody tr").first().waitFor();
});

test("an outlier is drawn at the edge, and the chart says so", async () => {
  await page.goto(url);
  await card("Best so far").getByText("One value is off the scale").waitFor();
});

test("a user's metric named fitness stands apart from brood's", async () => {
  const { best } = await api("study");
  await link(`#${best.id}`).first().click();
  assert.match(await card("Metrics").innerText(), /Fitness\s+fine/);
  await sees(`and its fitness is ${best.fitness}.`);
});

test("every parameter has a chart, with failed runs, whole labels and the best of those tied", async () => {
  const { best, failed } = await api("study");
  const { genome } = await api(`individuals/${best.id}`);
  await link("Parameters").click();
  await sees(`The ${failed} that failed are red`);
  assert.deepEqual(await card("gait").locator("li").allInnerTexts(), gaits.map(String));

  // The mark is the only thing drawn in the main colour.
  const chart = page.getByRole("img", { name: /against x$/ });
  const mark = await chart.locator("canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const first = data.findIndex((red, i) => i % 4 === 0 && red === 0x2a && data[i + 1] === 0x9d);
    return (first / 4) % canvas.width;
  });
  const area = await chart.locator(".u-over").evaluate((one) => [one.offsetLeft, one.offsetWidth]);
  const [x] = (await api("parameters?state=any")).parameters;
  const values = [...x.values, ...x.band.map(({ value }) => value)];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const share = ((genome.x - low) / (high - low) + 1 / 30) / (1 + 2 / 30);
  assert.ok(Math.abs(mark - (area[0] + share * area[1])) < 5);

  await button("Next").click();
  await page.getByRole("heading", { name: "gains[69]" }).waitFor();
  assert.equal(await page.locator("canvas").count(), 12);
});

test("failures are grouped by cause and worker, with what the program printed", async () => {
  await link("Study").click();
  await link("See why").click();
  const rows = card("Why they failed").locator("tbody tr");
  await rows.first().waitFor();
  const [slipped, fell, ...others] = await rows.allInnerTexts();
  assert.match(slipped, /^(\d+)\s+the program's result .* the knee slipped at [\d.]+\s+desk: \1\b/);
  assert.match(fell, /^(\d+)\s+it fell\s+desk: \1\b/);
  assert.deepEqual(others, []);
  assert.equal(parseInt(slipped) + parseInt(fell), (await api("study")).failed);
  await rows.first().getByRole("link").click();
  assert.match(
    await card("Why it failed").innerText(),
    /on desk[^]*stderr:\nthe knee slipped at [\d.]+$/m,
  );
});

test("what a program that takes flags has printed is kept", async () => {
  lab.write("flags.sh", "echo on its stdout; echo on its stderr >&2; echo nan");
  const flags = ["--out=flags", "--evaluations=1", "--run-with-flags=command=sh flags.sh"];
  await assert.rejects(lab.start(["search", "walk.json", ...flags]).finish());
  await page.goto(`${await lab.start(["show", "flags"]).url()}/#/individuals/1`);
  assert.match(await card("Why it failed").innerText(), /on its stdout[^]*on its stderr/);
});
