/** Helpers for the text of notifications and input boxes. */

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Keeps `[label](command:name)` from becoming a link that runs, since a message may quote the user's files. */
export function withoutLinks(message: string): string {
  return message.replaceAll("](", "]\u200b(");
}
