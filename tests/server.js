// Starts a server on loopback, with a temporary store and without the user's environment.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const { RESOLVENT_EXECUTABLE = "build/bin/resolvent" } = process.env;

const cleanups = [];
process.on("exit", () => cleanups.forEach((cleanUp) => cleanUp()));

/** `stop` sends SIGKILL and `terminate` sends SIGTERM; `start` restarts on the same port. */
export async function startServer(...options) {
  const dataDirectory = mkdtempSync(join(tmpdir(), "resolvent-"));
  const commandArguments = [
    "serve",
    "--data-dir",
    dataDirectory,
    "--log-level",
    "error",
    ...options,
  ];
  let child;
  const killAndWait = async (signal) => void (child.kill(signal) && (await once(child, "exit")));
  const server = {
    port: "0",
    async start() {
      child = spawn(RESOLVENT_EXECUTABLE, [...commandArguments, "--port", server.port], {
        env: { RESOLVENT_THREADS: "2" },
        stdio: ["ignore", "pipe", "inherit"],
      });
      const lines = createInterface(child.stdout);
      const [startupLine] = await Promise.race([once(lines, "line"), once(lines, "close")]);
      if (!startupLine) throw new Error(`${RESOLVENT_EXECUTABLE} exited before it listened`);
      server.url = startupLine.split(" ").at(-1);
      server.port = new URL(server.url).port;
    },
    stop: () => killAndWait("SIGKILL"),
    terminate: () => killAndWait("SIGTERM"),
  };
  cleanups.push(() => {
    child.kill("SIGKILL");
    rmSync(dataDirectory, { recursive: true });
  });
  await server.start();
  return server;
}
