// The suites run in one process, so that they share a browser.
import "./query.test.js";
import "./editor.test.js";
import "./stepper.test.js";
import "./server.test.js";
import "./session.test.js";
import "./client-library.test.js";
