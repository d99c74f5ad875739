// Suggests this browser's time zone, in a field that nobody has filled in yet.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
for (const field of document.querySelectorAll("input[data-browser-zone]")) {
  const isKnown = !field.list || [...field.list.options].some((option) => option.value === zone);
  if (zone && isKnown && field.value === field.defaultValue) field.value = zone;
}
