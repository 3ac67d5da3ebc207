// Doing something: asking first, waiting for it, and saying how it went.

import { render, type VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { explain } from "../api";
import { sentence } from "../format";
import { Notice, type Children } from "./states";

/** Gives what to tell of it, if anything. */
type Work = () => Promise<string | undefined>;

const toast = document.body.appendChild(document.createElement("div"));
Object.assign(toast, { className: "toast", role: "status" });
let timer: number | undefined;

/** Bad news stays until it is closed. */
function tell(message: string | undefined, isBad = false): void {
  clearTimeout(timer);
  const notice = (
    <div class={`notice ${isBad ? "bad" : "good"}`}>
      {sentence(message ?? "")} {isBad && <button onClick={() => tell(undefined)}>Close</button>}
    </div>
  );
  render(message ? notice : null, toast);
  if (message && !isBad) timer = window.setTimeout(() => tell(undefined), 6_000);
}

/** The second click of a double click may meet a button that the first has changed, moved or shown. */
export function isRepeated(click: MouseEvent): boolean {
  return click.detail > 1;
}

export function ask(question: string, verb: string, details?: VNode): Promise<boolean> {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.ariaLabel = verb;
  const form = (
    <form method="dialog" onClick={(click) => isRepeated(click) && click.preventDefault()}>
      <p>{question}</p>
      {details}
      <div class="tools">
        <button autofocus>Cancel</button>
        <button class="primary" value="yes">
          {verb}
        </button>
      </div>
    </form>
  );
  render(form, dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

export function cancelQuestions(): void {
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
}

/** A busy button is not disabled, since it would lose the keyboard's focus. */
function useWork(fail: (error: string) => void): [boolean, (work: Work) => void] {
  const [isBusy, setBusy] = useState(false);
  const start = (work: Work): void => {
    if (isBusy) return;
    setBusy(true);
    void work()
      .then(tell, (error: unknown) => fail(explain(error)))
      .finally(() => setBusy(false));
  };
  return [isBusy, start];
}

type ActProps = {
  label: string;
  run: Work;
  /** The question that comes first. */
  confirm?: string;
  /** What sets it apart from the buttons of other rows. */
  of?: string;
};

export function Act({ label, run, confirm, of }: ActProps): VNode {
  const [isBusy, start] = useWork((error) => tell(error, true));
  const work: Work = async () => (!confirm || (await ask(confirm, label)) ? run() : undefined);
  return (
    <button
      type="button"
      aria-busy={isBusy}
      aria-label={of && `${label} ${of}`}
      onClick={(click) => isRepeated(click) || start(work)}
    >
      {label}
    </button>
  );
}

type FormProps = Children & {
  verb: string;
  /** It is told which button has submitted the form, if any has. */
  submit: (button: HTMLElement | null) => ReturnType<Work>;
  tools?: Children["children"];
  /** A form that has it was opened by a button, and takes the keyboard's focus from that. */
  cancel?: () => void;
  /** What to show below an error. */
  helpFor?: (error: string) => VNode | undefined;
};

/** Ctrl+Enter submits it from anywhere inside. */
export function Form({ verb, submit, tools, cancel, helpFor, children }: FormProps): VNode {
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (cancel) form.current?.querySelector("input")?.focus();
  }, []);
  const [error, setError] = useState<string>();
  const [isBusy, start] = useWork(setError);
  return (
    <form
      ref={form}
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        start(() => (setError(undefined), submit(event.submitter)));
      }}
      onKeyDownCapture={(event) => {
        if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.stopPropagation();
        event.currentTarget.requestSubmit();
      }}
    >
      {children}
      <div class="tools">
        <button
          class="primary"
          aria-busy={isBusy}
          onClick={(click) => isRepeated(click) && click.preventDefault()}
        >
          {verb}
        </button>
        {tools}
        {cancel && (
          <button type="button" onClick={cancel}>
            Cancel
          </button>
        )}
      </div>
      {error && (
        <Notice tone="bad">
          <pre>{error}</pre>
          {helpFor?.(error)}
        </Notice>
      )}
    </form>
  );
}

type InputProps = {
  label: string;
  value: string;
  set: (value: string) => void;
  hint?: string;
  required?: boolean;
  autocomplete?: "username" | "current-password" | "new-password";
};

export function Input({ label, value, set, hint, required, autocomplete }: InputProps): VNode {
  const common = { value, required, autocomplete, placeholder: hint, spellcheck: false };
  return (
    <label class="field">
      {label}
      <input
        {...common}
        {...(autocomplete?.endsWith("password") ? { type: "password" } : { type: "text" })}
        onInput={(event) => set(event.currentTarget.value)}
      />
    </label>
  );
}
