import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  build: {
    outDir: "../python/headrace/_canvas/built",
    emptyOutDir: true,
    target: ["chrome123", "firefox128", "safari18"],
    modulePreload: false,
    chunkSizeWarningLimit: 1000,
    license: { fileName: "licenses.txt" },
    rolldownOptions: {
      checks: { moduleLevelDirective: false },
      output: {
        entryFileNames: "canvas.js",
        assetFileNames: "canvas[extname]",
        postBanner: "/* @generated from canvas/src. The licences of the bundled packages are in licenses.txt. */",
      },
    },
  },
});
