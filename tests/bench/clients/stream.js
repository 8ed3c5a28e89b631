// Usage: node stream.js URL rest|session GOAL COUNT
// Prints the seconds to fetch all solutions, the sum of their X, and /proc/self/status.
import { readFileSync } from "node:fs";

import { Client } from "resolvent";

const [url, transport, goal, count] = process.argv.slice(2);
const client = new Client(url);
await using session = client.session();
const connection = transport === "session" ? session : client;
await connection.query("true").holds();

const start = performance.now();
let total = 0;
for await (const { X } of connection.query(goal, { N: Number(count) })) total += X;
console.log((performance.now() - start) / 1000, total);
console.log(readFileSync("/proc/self/status", "utf8"));
