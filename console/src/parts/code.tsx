// An editor for Turtle and SPARQL. Tab leaves it, as it does any field.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { RefObject, VNode } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { RuleProblem } from "../schema";

const long = (quotes: string, end: RegExp): Record<string, object[]> => ({
  [quotes]: [
    { regex: end, token: "string", next: "start" },
    { regex: /\\?./, token: "string" },
  ],
});

const language = StreamLanguage.define(
  simpleMode({
    start: [
      { regex: /#.*/, token: "comment" },
      { regex: /"""/, token: "string", next: "double" },
      { regex: /'''/, token: "string", next: "single" },
      { regex: /"(?:[^\\"]|\\.)*"?|'(?:[^\\']|\\.)*'?/, token: "string" },
      { regex: /<[^\s<>"{}]*>/, token: "typeName" },
      { regex: /[?$][\w\u00c0-\uffff]+/, token: "variableName" },
      { regex: /ev:\w*/, token: "propertyName" },
      { regex: /[\w\u00c0-\uffff-]*:[\w\u00c0-\uffff%-]*/, token: "typeName" },
      { regex: /[+-]?\d+(?:\.\d+)?|true\b|false\b/, token: "number" },
      { regex: /@?[A-Za-z][\w-]*/, token: "keyword" },
    ],
    ...long("double", /"""/),
    ...long("single", /'''/),
  }),
);

/** Marks a text that the page puts in, and so need not hear of. */
const GIVEN = "given";

type Props = {
  label: string;
  text: string;
  /** Without it, the text is read-only. */
  set?: (text: string) => void;
  hint?: string;
  isLarge?: boolean;
  problems?: RuleProblem[];
  view?: RefObject<EditorView | null>;
};

export function Code(props: Props): VNode {
  const { label, text, set, hint = "", isLarge, problems } = props;
  const [parent, own] = [useRef<HTMLDivElement>(null), useRef<EditorView>(null)];
  const [view, latest] = [props.view ?? own, useRef(set)];
  latest.current = set;
  useLayoutEffect(() => {
    view.current = new EditorView({
      parent: parent.current ?? undefined,
      doc: text,
      extensions: [
        [language, syntaxHighlighting(classHighlighter), bracketMatching(), placeholder(hint)],
        [history(), keymap.of([...defaultKeymap, ...historyKeymap])],
        [isLarge ? lineNumbers() : [], EditorView.lineWrapping, EditorState.readOnly.of(!set)],
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of((update) => {
          const isEdit =
            update.docChanged && !update.transactions.some((it) => it.isUserEvent(GIVEN));
          if (isEdit) latest.current?.(update.state.doc.toString());
        }),
      ],
    });
    return () => view.current?.destroy();
  }, [label]);
  useLayoutEffect(() => {
    const state = view.current?.state;
    if (state && !state.doc.eq(state.toText(text))) {
      const changes = { from: 0, to: state.doc.length, insert: text };
      view.current?.dispatch({ changes, userEvent: GIVEN });
    }
  }, [text]);
  useEffect(() => {
    const state = view.current?.state;
    if (!state || !problems) return;
    const marks = problems.map((it) => ({
      ...range(state.doc, it),
      severity: it.severity,
      message: `${it.message}; ${it.help}`,
    }));
    view.current?.dispatch(setDiagnostics(state, marks));
  }, [problems]);
  return <div ref={parent} class={isLarge ? "code large" : "code"} />;
}

type Place = Pick<RuleProblem, "line" | "column" | "endColumn">;

export function goTo(view: EditorView, place: Place): void {
  const { from, to } = range(view.state.doc, place);
  view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
  view.focus();
}

/** The server counts characters, and the editor counts their UTF-16 units. */
function range(text: Text, { line, column, endColumn }: Place): { from: number; to: number } {
  const own = text.line(Math.min(line, text.lines));
  const at = (count: number): number =>
    own.from +
    Array.from(own.text)
      .slice(0, count - 1)
      .join("").length;
  return { from: at(column), to: at(endColumn) };
}
