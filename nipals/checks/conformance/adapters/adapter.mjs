// Connects the npm package ml-pls to the nipals conformance kit (protocol 1).
//
//     nipals conform --command "node adapter.mjs [TOLERANCE]"
//
// To test another implementation, change the import and fit(), and nothing else.

import { createRequire } from "node:module";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

// A plain import would look beside this file only. This looks from the working folder, then in NODE_PATH.
const { PLS } = await import(pathToFileURL(createRequire(resolve("adapter.mjs")).resolve("ml-pls")));
const tolerance = process.argv[2] === undefined ? undefined : Number(process.argv[2]);

// Returns any of the kit's keys, each as an array of rows.
function fit({ X, Y, n_components, X_new }) {
  const model = new PLS({ latentVectors: n_components, tolerance });
  model.train(X, Y);
  return {
    W: model.W.to2DArray(),
    T: model.T.to2DArray(),
    P: model.P.to2DArray(),
    C: model.Q.to2DArray(),
    U: model.U.to2DArray(),
    predict: model.predict(X_new).to2DArray(),
  };
}

// A refusal is thrown by the library itself, not by the language or by its matrix package.
function isDeliberate(error) {
  const thrower = error?.stack?.split("\n").find((line) => line.trimStart().startsWith("at ")) ?? "";
  return !(error instanceof TypeError || error instanceof ReferenceError || thrower.includes("ml-matrix"));
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  if (request.protocol !== 1) throw new Error(`unknown protocol ${request.protocol}`);
  let answer;
  try {
    answer = fit(request);
  } catch (error) {
    answer = { [isDeliberate(error) ? "refused" : "error"]: String(error) };
  }
  console.log(JSON.stringify({ id: request.id, ...answer })); // NaN and infinity become null
}
