// Shares the values of secret fields between the documents of one lease, through the driver.
import type { Writing } from "../redact/guesses";
import { pageValues } from "../redact/known";
import type { KnownValue } from "../redact/span";
import { watchFields } from "../redact/watch";
import { lifetime, notify, type Ops } from "./runtime";

export function startSecrets({ secrets = [], written }: { secrets?: KnownValue[]; written?: Writing }): void {
  if (written) pageValues.addWriting(written);
  watchFields(secrets, (known) => notify("secrets.seen", known), lifetime);
}

export const secretOps = {
  "secrets.add": (known: KnownValue) => void pageValues.add(known),
  "secrets.written": (writing: Writing) => void pageValues.addWriting(writing),
} satisfies Ops;
