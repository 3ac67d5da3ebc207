/** The cookbook, which `build.js` puts in. */
declare const EXAMPLES: import("./model").Example[];

declare module "*.css";
