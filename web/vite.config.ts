import { defineConfig } from "vite";

// The file names are fixed, as pages.cpp embeds them by name.
export default defineConfig({
  base: "./",
  build: {
    modulePreload: false,
    rolldownOptions: { output: { entryFileNames: "app.js", assetFileNames: "app[extname]" } },
  },
});
