// For the system tests, which set up the bare root: upload.js URL TOKEN FRAMES.zip PICTURE VIDEO does
// what a person with no terminal would, and leaves ball.c and ball.h in the current folder.
import assert from "node:assert/strict";
import { Lab, unzip } from "./lab.js";

const [url, token, archive, picture, video] = process.argv.slice(2);
const lab = new Lab();
try {
  const { page, errors, link, button, sees, stateIs } = await lab.newVisitor();
  page.setDefaultTimeout(240_000); // For a training.
  page.on("dialog", (dialog) => dialog.accept());
  const start = async (name) => {
    await page.getByLabel("Name").fill(name);
    await page.getByText("More settings").click();
    await page.getByLabel("Evaluations").fill("1");
    await button("Start").click();
    await page.getByRole("heading", { name, exact: true }).waitFor();
    await stateIs("Ended");
  };
  await page.goto(url);
  await page.getByLabel("Token").fill(token);
  await button("Log in").click();

  await link("New study").click();
  await page.getByLabel("Drop a zip").setInputFiles(archive);
  await page.getByAltText("A contact sheet").waitFor();
  assert.equal(await page.getByLabel("Problem").inputValue(), "frame_detector");
  await page.getByLabel("Max MACs").fill("none");
  await button("Start").click();
  await sees("must be a whole number");
  await page.getByLabel("Max MACs").fill("1,500,000");
  await start("field");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    link("C for a robot").click(),
  ]);
  unzip(await download.path(), ".");
  await page.getByLabel("Drop a picture").setInputFiles(picture);
  await page.getByAltText("with what was found").waitFor();

  // A newer model does not take the credit for these boxes.
  await page.route("**/study?page=1", async (route) => {
    const study = await (await route.fetch()).json();
    await route.fulfill({ json: { ...study, best: { id: 77, fitness: 1 } } });
  });
  await page.route(/individuals\/77\b/, async (route) => {
    const json = await (
      await route.fetch({ url: route.request().url().replace("/77", "/1") })
    ).json();
    await route.fulfill({ json: { ...json, id: 77 } });
  });
  await sees("What #1, an earlier model, finds");
  await page.unrouteAll({ behavior: "ignoreErrors" });

  await page.getByLabel("Frames to choose").fill("3");
  await page.getByLabel("Drop a video").setInputFiles(video);
  const [proposals] = await Promise.all([
    page.waitForEvent("download"),
    link("Download the proposed labels").click(),
  ]);
  unzip(await proposals.path(), "to-check");
  await link("Start a study with the checked ones").click();
  await sees(/Unlabelled frames: .*hall.mp4/);
  await page.getByLabel("Max MACs").fill("1200000");
  await start("smaller");
  await page.getByText("30 of the 30 unlabelled frames").waitFor({ state: "attached" });
  await page.getByLabel("Evaluations", { exact: true }).last().fill("2");
  await button("Resume").click();
  await sees("it has made its 2 evaluations");

  await link("All studies").click();
  for (const name of ["field", "smaller", "demo"]) await page.getByLabel(`Compare ${name}`).check();
  await link("Compare 3").click();
  await sees("differ in their problem");
  await page.getByRole("row", { name: /Max MACs.*1,500,000.*1,200,000/ }).waitFor();

  await link("smaller").click();
  await button("Delete").click();
  await link("field").waitFor();
  assert.equal(await link("smaller").count(), 0);
  assert.deepEqual(errors, []);
} finally {
  await lab.close();
}
