// The files that a user drops or chooses, with those in any folder.

const CLUTTER = /^(\.|(thumbs\.db|desktop\.ini|__macosx|@eadir|dicomdir)$)/i;

export const wanted = (file) => !file.name.split("/").some((part) => CLUTTER.test(part));

export function chosen(files) {
  const inFolders = [...files].filter((file) => file.webkitRelativePath).map((file) => new File([file], file.webkitRelativePath));
  return inFolders.length ? inFolders.sort((a, b) => a.name.localeCompare(b.name)) : [...files];
}

async function within(entry) {
  if (!wanted(entry)) return [];
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    // Folders often reuse names, such as left.jpg for each patient.
    return [new File([file], entry.fullPath.slice(1))];
  }
  const reader = entry.createReader();
  const entries = [];
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    entries.push(...some);
  }
  entries.sort((a, b) => a.name.localeCompare(b.name));
  return (await Promise.all(entries.map(within))).flat();
}

export async function dropped(transfer) {
  const found = [...transfer.items].filter((item) => item.kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? within(entry) : [item.getAsFile()];
  });
  return (await Promise.all(found)).flat();
}
