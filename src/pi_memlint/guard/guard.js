// @ts-check
// pi-memlint's guard for Pi. `pi-memlint init --agent pi` installs it; delete it to be rid of it.
// It holds no rules. It asks one `pi-memlint guard pi` child, which ends with the agent.

import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";

const INSTALLED = { program: "pi-memlint", file: "" };
const PATIENCE_MS = 10_000;
const MASK = "[REDACTED_SECRET]";
// All that is known of memory while the child gives no answer.
const MEMORY_PATH =
  /\.pi[\\/](?:[^\s"']*memory|context-index)|\.\w+[\\/][^\s"']*memor(?:y|ies)|memory-bank|MEMORY\.md/i;
const SAVING_TOOL =
  /^(?!.*(?:read|search|list|get|status)).*(?:memor|remember|scratchpad|_record)/i;
const WRITING_COMMAND = /(?<![\d&])>|\btee\b|\s-i\b/;

/**
 * @typedef {object} Answer
 * @property {string} [failure] Why there is none.
 * @property {boolean} [isWrite] Whether the failure was about a write to memory.
 * @property {string} [refusal]
 * @property {[number, number][][]} [masks] The spans to mask in each string that was sent.
 * @property {string} [say] For the model.
 * @property {string} [notice] For the user.
 * @property {string} [prompt]
 * @property {boolean} [hasSecrets]
 * @property {boolean} [isOtherWork]
 */
/** @typedef {{ cwd: string, ui: { notify(text: string, level: string): void } }} Context */
/** @typedef {import("node:net").Socket} Socket */

class Linter {
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #child;
  /** @type {((answer: Answer) => void)[]} */
  #waiting = [];
  #kill = () => void this.#child?.kill();
  /** Whether the last question went unanswered, so that other work should not wait again. */
  isDown = false;

  /** @param {string} cwd @param {object} question @returns {Promise<Answer>} */
  ask(cwd, question) {
    return new Promise((resolve) => {
      const late = setTimeout(() => {
        this.isDown = true;
        resolve({ failure: "it gave no answer in 10 seconds" });
      }, PATIENCE_MS);
      this.#waiting.push((answer) => {
        clearTimeout(late);
        resolve(answer);
      });
      (this.#child ?? this.#start(cwd)).stdin?.write(`${JSON.stringify(question)}\n`);
    });
  }

  /** Have the next question start a child again, if the last one has ended. */
  revive() {
    this.isDown &&= this.#child !== undefined;
  }

  /** Let the child save its cache and end. */
  async stop() {
    const child = this.#child;
    if (child && !this.isDown) {
      child.stdin?.end();
      await new Promise((resolve) => {
        const late = setTimeout(resolve, 1000);
        child.once("close", () => resolve(clearTimeout(late)));
      });
    }
    this.#kill();
  }

  /** @param {string} cwd */
  #start(cwd) {
    const program = existsSync(INSTALLED.program) ? INSTALLED.program : "pi-memlint";
    const child = spawn(program, ["guard", "pi"], { cwd, stdio: ["pipe", "pipe", "ignore"] });
    /** @param {string} failure */
    const end = (failure) => {
      if (this.#child !== child) return;
      this.#child = undefined;
      this.isDown = true;
      process.off("exit", this.#kill);
      for (const resolve of this.#waiting.splice(0)) resolve({ failure });
    };
    child.on("error", () => end(`${INSTALLED.program} cannot be run`));
    child.on("close", (code) => end(`it ended with status ${code}`));
    child.stdin.on("error", () => {});
    createInterface({ input: child.stdout }).on("line", (line) => {
      try {
        const answer = JSON.parse(line);
        this.isDown = false;
        this.#waiting.shift()?.(answer);
      } catch {
        // A wrapper around the command may print something of its own.
      }
    });
    process.on("exit", this.#kill);
    const handles = /** @type {Socket[]} */ ([child, child.stdin, child.stdout]);
    for (const handle of handles) handle.unref?.();
    this.#child = child;
    return child;
  }
}

/**
 * A copy of JSON data with each string replaced.
 * @param {any} value @param {(text: string) => string} change @returns {any}
 */
function mapStrings(value, change) {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((inner) => mapStrings(inner, change));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, mapStrings(v, change)]));
}

/** @param {unknown} value */
function stringsIn(value) {
  /** @type {string[]} */
  const texts = [];
  mapStrings(value, (text) => texts[texts.push(text) - 1]);
  return texts;
}

/** @param {any} value @param {Answer} answer @param {Set<string>} [spared] */
function masked(value, { masks = [] }, spared) {
  let index = 0;
  return mapStrings(value, (text) => {
    const spans = masks[index++] ?? [];
    if (spared?.has(text)) return text;
    return spans.reduceRight(
      (rest, [from, to]) => rest.slice(0, from) + MASK + rest.slice(to),
      text,
    );
  });
}

/** @param {string} tool @param {any} input */
function looksLikeAWrite(tool, input) {
  if (tool === "bash")
    return MEMORY_PATH.test(input?.command) && WRITING_COMMAND.test(input.command);
  return ["write", "edit"].includes(tool) ? MEMORY_PATH.test(input?.path) : SAVING_TOOL.test(tool);
}

/** @param {any} pi */
export default function (pi) {
  const linter = new Linter();
  /** @type {Map<string, { input: string, refusal?: string }>} */
  const judged = new Map();
  /** The results of reading files that are not memory. Requests spare them. @type {Set<string>} */
  const otherWork = new Set();
  /** @type {Promise<Answer> | undefined} */
  let briefing;
  let lastFailure = "";

  /** @param {Context} ctx @param {object} question @param {boolean} [isUrgent] */
  async function ask(ctx, question, isUrgent = false) {
    /** @type {Answer} */
    const answer = linter.isDown && !isUrgent ? {} : await linter.ask(ctx.cwd, question);
    if (answer.failure && answer.failure !== lastFailure) {
      lastFailure = answer.failure;
      ctx.ui.notify(`${notWorking(answer)} Until it is, writes to memory are refused.`, "warning");
    }
    return answer;
  }

  /** @param {Answer} answer */
  function notWorking({ failure }) {
    return `pi-memlint is not working: ${failure}. To be rid of its guard, delete ${INSTALLED.file}.`;
  }

  /** @param {Context} ctx @param {string} tool @param {unknown} input @param {unknown} [shown] */
  async function judge(ctx, tool, input, shown) {
    const isSuspect = looksLikeAWrite(tool, input);
    const answer = await ask(
      ctx,
      { event: "before", tool, input, texts: stringsIn(shown) },
      isSuspect,
    );
    if (answer.failure && (answer.isWrite ?? isSuspect)) {
      answer.refusal = `Nothing was saved to memory. Tell the user: ${notWorking(answer)}`;
    }
    return answer;
  }

  /** @param {Context} ctx @param {unknown} value */
  async function withoutSecrets(ctx, value) {
    if (!(await ask(ctx, { event: "look" })).hasSecrets) return value;
    return masked(value, await ask(ctx, { event: "mask", texts: stringsIn(value) }), otherWork);
  }

  /** No fault of ours may stop the agent. @param {string} name @param {(event: any, ctx: Context) => unknown} handler */
  function on(name, handler) {
    pi.on(name, async (/** @type {unknown} */ event, /** @type {Context} */ ctx) => {
      try {
        return await handler(event, ctx);
      } catch (error) {
        ctx.ui.notify(notWorking({ failure: `${name} failed: ${error}` }), "warning");
        return undefined;
      }
    });
  }

  on("session_start", (_, ctx) => {
    briefing = ask(ctx, { event: "start" }, true).catch(() => ({}));
  });

  // A message, since a change to the system prompt would spoil the model's cache.
  on("before_agent_start", async () => {
    const content = (await briefing)?.say;
    briefing = undefined;
    linter.revive();
    return content ? { message: { customType: "pi-memlint", content, display: true } } : undefined;
  });

  // Only here can a refused call's secret still be kept out of the session file.
  on("message_end", async ({ message }, ctx) => {
    if (message.role !== "assistant") return undefined;
    let content = message.content;
    for (const { type, id, name, arguments: input } of message.content) {
      if (type !== "toolCall") continue;
      // A signed thought cannot be changed, and the other calls are none of our business.
      const isOurs = (/** @type {any} */ part) =>
        part.id === id ||
        part.type === "text" ||
        (part.type === "thinking" && !part.thinkingSignature);
      const ours = content.filter(isOurs);
      const answer = await judge(ctx, name, input, ours);
      judged.set(id, { input: JSON.stringify(input), refusal: answer.refusal });
      if (answer.masks) {
        const safe = masked(ours, answer);
        content = content.map((/** @type {any} */ part) => (isOurs(part) ? safe.shift() : part));
      }
    }
    return content === message.content ? undefined : { message: { ...message, content } };
  });

  on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
    const known = judged.get(toolCallId);
    judged.delete(toolCallId);
    // A nested call has no message, and another extension may have changed this one.
    const isJudged = known && (known.refusal || known.input === JSON.stringify(input));
    const { refusal } = isJudged ? known : await judge(ctx, toolName, input);
    return refusal ? { block: true, reason: refusal } : undefined;
  });

  on("tool_result", async ({ toolName, input, content, details }, ctx) => {
    const result = [content.filter((/** @type {any} */ part) => part.type === "text"), details];
    const answer = await ask(ctx, {
      event: "after",
      tool: toolName,
      input,
      texts: stringsIn(result),
    });
    if (answer.isOtherWork) for (const part of result[0]) otherWork.add(part.text);
    if (!answer.say && !answer.masks?.some((spans) => spans.length)) return undefined;
    const [texts, safeDetails] = masked(result, answer);
    const parts = content.map((/** @type {any} */ part) =>
      part.type === "text" ? texts.shift() : part,
    );
    if (answer.say) parts.push({ type: "text", text: `\n${answer.say}` });
    return { content: parts, details: safeDetails };
  });

  on("before_provider_request", ({ payload }, ctx) => withoutSecrets(ctx, payload));

  // Compaction calls the model by another way.
  on("session_before_compact", async ({ preparation }, ctx) => {
    const { messagesToSummarize, turnPrefixMessages } = preparation;
    Object.assign(
      preparation,
      await withoutSecrets(ctx, { messagesToSummarize, turnPrefixMessages }),
    );
  });

  on("session_shutdown", () => linter.stop());

  pi.registerCommand("memlint", {
    description: "Show the state of memory; with `review`, have the agent check the notes in doubt",
    /** @param {string} input @param {Context & { waitForIdle(): Promise<void> }} ctx */
    async handler(input, ctx) {
      const answer = await linter.ask(ctx.cwd, { event: "command", input });
      if (answer.failure) ctx.ui.notify(notWorking(answer), "warning");
      if (answer.notice) ctx.ui.notify(answer.notice, "info");
      if (answer.prompt) {
        await ctx.waitForIdle();
        pi.sendUserMessage(answer.prompt);
        // Without a terminal, Pi would exit before the message is sent.
        await new Promise((resolve) => setTimeout(resolve, 100));
        await ctx.waitForIdle();
      }
    },
  });
}
