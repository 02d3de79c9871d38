// The browser's stream of a tab's frames. While it runs the browser copies every frame that it draws,
// wanted or not, which costs more than all the rest of the mirror. So it runs only while one is awaited.
import { LONGEST_SIDE } from "../../pixels/paint";
import { ignore } from "../../wait";
import type { Debugger } from "../debugger";

export const JPEG = { format: "jpeg", quality: 80 };
/** The size of frames that nobody looks at. */
const TINY_SIDE = 16;
const UNKNOWN = -1;
const RETRY_MS = 50;
/**
 * The browser drops what it draws while this many frames are unacknowledged. One is cheapest for a page that moves,
 * but a still page's only change could be lost that way.
 */
const IN_FLIGHT = { moving: 1, still: 30 };

export interface Frame {
  /** Base64. */
  jpeg: string;
  /** In milliseconds, as by Date.now. */
  drawnAt: number;
}

interface FrameEvent {
  data: string;
  sessionId: number;
  metadata: { timestamp?: number };
}

export class Screencast {
  /** The longest side of the running stream: 0 if there is none, or UNKNOWN. */
  private side = 0;
  private keepsDrawing = false;
  private maxFramesInFlight = IN_FLIGHT.moving;
  private awaited: { unlike: string; deliver: (frame: Frame) => void; since: number } | undefined;

  constructor(private readonly devtools: Debugger) {
    devtools.on<FrameEvent>("Page.screencastFrame", (event) => this.receive(event));
    devtools.on("detached", () => (this.side = 0));
  }

  /** A tab that is out of sight draws about once a second, unless it is being streamed. */
  keepDrawing(on: boolean): void {
    this.keepsDrawing = on;
    this.apply();
  }

  /** Delivers the first frame from now on that differs from `unlike`. */
  request(unlike: string, deliver: (frame: Frame) => void): void {
    this.awaited = { unlike, deliver, since: Date.now() };
    this.restart(IN_FLIGHT.moving);
  }

  cancelRequest(): void {
    this.awaited = undefined;
    this.apply();
  }

  private receive({ data, sessionId, metadata }: FrameEvent): void {
    const { awaited } = this;
    const drawnAt = (metadata.timestamp ?? 0) * 1000;
    if (awaited && data !== awaited.unlike && drawnAt >= awaited.since) {
      this.cancelRequest();
      awaited.deliver({ jpeg: data, drawnAt });
    } else if (awaited && this.maxFramesInFlight === IN_FLIGHT.moving) {
      this.restart(IN_FLIGHT.still);
    } else if (awaited) {
      this.devtools.send("Page.screencastFrameAck", { sessionId }).catch(ignore);
    }
  }

  /** Starting anew brings the current frame, even if the page is still. */
  private restart(maxFramesInFlight: number): void {
    this.maxFramesInFlight = maxFramesInFlight;
    this.resize(0);
    this.apply();
  }

  private apply(): void {
    this.resize(this.awaited ? LONGEST_SIDE : this.keepsDrawing ? Math.max(this.side, TINY_SIDE) : 0);
  }

  private resize(side: number): void {
    if (side === this.side) return;
    if (this.side !== 0) this.sendOrRetry("Page.stopScreencast");
    const { maxFramesInFlight } = this;
    if (side > 0)
      this.sendOrRetry("Page.startScreencast", { ...JPEG, maxWidth: side, maxHeight: side, maxFramesInFlight });
    this.side = side;
  }

  /** The browser refuses these in the middle of a navigation, so a refusal is followed by another try. */
  private sendOrRetry(method: string, params?: Record<string, unknown>): void {
    this.devtools.send(method, params).catch(() => {
      if (this.devtools.unavailable || this.side === UNKNOWN) return;
      this.side = UNKNOWN;
      setTimeout(() => this.apply(), RETRY_MS);
    });
  }
}
