// Boxes and arrows. The boxes are ordinary markup, which is measured and then put in place.

import { graphlib, layout, type Point } from "@dagrejs/dagre";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

export type Box = { id: string; kind: string; name: string; content: ComponentChildren };
export type Arrow = { from: string; to: string; label?: string; isAside?: boolean };
export type Drawing = { boxes: Box[]; arrows: Arrow[] };

type Size = { width: number; height: number };
type Plan = Size & { places: Partial<Point>[]; lines: Point[][] };

/** `sizes` are those of the boxes, and then those of the arrows' labels. */
function plan({ boxes, arrows }: Drawing, sizes: Size[], rankdir: "LR" | "TB"): Plan {
  const graph = new graphlib.Graph({ multigraph: true });
  const whole = { rankdir, ranksep: 36, nodesep: 18, marginx: 4, marginy: 4, width: 0, height: 0 };
  const places = sizes.map((size): Size & Partial<Point> & { points?: Point[] } => ({ ...size }));
  graph.setGraph(whole);
  boxes.forEach(({ id }, at) => graph.setNode(id, places[at]));
  arrows.forEach(({ from, to }, at) => {
    graph.setEdge(
      from,
      to,
      Object.assign(places[boxes.length + at] ?? {}, { labelpos: "c" }),
      `${at}`,
    );
  });
  layout(graph as Parameters<typeof layout>[0]);
  return { ...whole, places, lines: places.slice(boxes.length).map((it) => it.points ?? []) };
}

function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, at) => {
    const next = points[at + 1];
    if (at === 0 || !next) return `${at ? "L" : "M"}${x} ${y}`;
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return steps.join("");
}

function useWindowWidth(): number {
  const [width, setWidth] = useState(innerWidth);
  useEffect(() => {
    const follow = (): void => setWidth(innerWidth);
    addEventListener("resize", follow);
    return () => removeEventListener("resize", follow);
  }, []);
  return width;
}

/** It runs across if there is room, else down, and else in one column. It is planned anew when `version` changes. */
export function Diagram({ drawing, version }: { drawing: Drawing; version: string }): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const key = `${useWindowWidth()} ${version}`;
  const [last, setLast] = useState<{ key: string; plan: Plan; fits: boolean }>();
  useLayoutEffect(() => {
    const parts = frame.current?.querySelectorAll<HTMLElement>(".placed") ?? [];
    const sizes = Array.from(parts, (it) => ({ width: it.offsetWidth, height: it.offsetHeight }));
    const room = frame.current?.clientWidth ?? 0;
    const across = plan(drawing, sizes, "LR");
    const best = across.width <= room ? across : plan(drawing, sizes, "TB");
    setLast({ key, plan: best, fits: best.width <= room });
  }, [key]);
  const planned = last?.key === key ? last : undefined;
  return (
    <div class="diagram" ref={frame} role="group" aria-label="Diagram">
      {planned && !planned.fits ? (
        <Column drawing={drawing} />
      ) : (
        <Canvas drawing={drawing} plan={planned?.plan} />
      )}
    </div>
  );
}

/** Each box comes right after those that lead to it, as far as that can be. */
function inReadingOrder({ boxes, arrows }: Drawing): Box[] {
  const inputsOf = (box: Box): Box[] =>
    arrows.flatMap(({ from, to }) => (to === box.id ? boxes.filter(({ id }) => id === from) : []));
  const seen = new Set<Box>();
  const visit = (box: Box): Box[] => {
    if (seen.has(box)) return [];
    seen.add(box);
    return [...inputsOf(box).flatMap(visit), box];
  };
  return [...boxes.filter((box) => inputsOf(box).length), ...boxes].flatMap(visit);
}

/** An arrow that leads elsewhere than to the next box names its end. */
function Column({ drawing }: { drawing: Drawing }): VNode {
  const boxes = inReadingOrder(drawing);
  const names = new Map(boxes.map(({ id, name }) => [id, name]));
  return (
    <ol class="column">
      {boxes.map(({ id, kind, content }, at) => {
        const next = boxes[at + 1]?.id;
        const arrows = drawing.arrows
          .filter(({ from }) => from === id)
          .sort((a, b) => Number(a.to === next) - Number(b.to === next));
        return (
          <li key={id}>
            <div class={`box ${kind}`}>{content}</div>
            {arrows.map(({ to, label, isAside }) => (
              <p class={isAside ? "step aside" : "step"}>
                {to === next ? (
                  "↓"
                ) : (
                  <>
                    ↳ to <strong>{names.get(to)}</strong>
                  </>
                )}{" "}
                {label}
              </p>
            ))}
          </li>
        );
      })}
    </ol>
  );
}

/** Without a plan, it has the boxes only so that they can be measured. */
function Canvas({ drawing, plan }: { drawing: Drawing; plan?: Plan }): VNode {
  const { width = 0, height = 0, places = [], lines = [] } = plan ?? {};
  const place = (at: number): string => `left:${places[at]?.x ?? 0}px;top:${places[at]?.y ?? 0}px`;
  const { boxes, arrows } = drawing;
  return (
    <div style={`width:${width}px;height:${height}px`}>
      <svg width={width} height={height} aria-hidden="true">
        <marker
          id="tip"
          viewBox="0 0 8 8"
          refX="8"
          refY="4"
          markerWidth="6"
          markerHeight="6"
          orient="auto"
        >
          <path d="M0 0L8 4L0 8z" />
        </marker>
        {lines.map((line, at) => (
          <path class={arrows[at]?.isAside ? "arrow aside" : "arrow"} d={curve(line)} />
        ))}
      </svg>
      {boxes.map(({ id, kind, content }, at) => (
        <div key={id} class={`placed box ${kind}`} style={place(at)}>
          {content}
        </div>
      ))}
      {arrows.map(({ label }, at) => (
        <div class="placed label" style={place(boxes.length + at)} hidden={!label}>
          {label}
        </div>
      ))}
    </div>
  );
}
