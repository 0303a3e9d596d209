// Values and counts as text.

/**
 * A name such as "constructor" must not find an inherited property.
 * @param {Values | null} values
 * @param {string} name
 */
export function getValue(values, name) {
  return values && Object.hasOwn(values, name) ? values[name] : null;
}

/**
 * Integers keep all their digits.
 * @param {Value} value
 * @param {number} [digits] significant digits
 * @returns {string}
 */
export function formatValue(value, digits = 6) {
  if (Array.isArray(value)) {
    return value.map((item) => formatValue(item, digits)).join(", ");
  }
  if (typeof value !== "number") {
    return value ?? "";
  }
  const rounded = Number.isSafeInteger(value) ? value : Number(value.toPrecision(digits));
  return rounded !== 0 && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function formatCount(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * A model is never certain, so the text never reads 0% or 100%.
 * @param {number | null} probability
 */
export function formatProbability(probability) {
  if (probability === null) {
    return "unknown";
  }
  return probability > 0.99 ? "> 99%" : probability < 0.01 ? "< 1%" : `${Math.round(100 * probability)}%`;
}

/**
 * The page that a link opens.
 * @param {string[]} segments the study, its page and a trial
 */
export function formatRoute(...segments) {
  return `#/${segments.map(encodeURIComponent).join("/")}`;
}

/** @type {Record<RowEffect, string>} */
export const EFFECT_NAMES = {
  results: "new result",
  failed: "failed",
  abandoned: "abandoned",
  corrected: "corrected",
  partial: "partial result",
  amended: "amended",
  known: "already stored",
  skipped: "skipped as a duplicate",
  blank: "no result",
};

/**
 * Such as "new result: 6, failed: 1".
 * @param {Told} told
 */
export function formatEffects(told) {
  const counts = Object.entries(EFFECT_NAMES)
    .map(([key, name]) => ({ name, count: told[/** @type {RowEffect} */ (key)] }))
    .filter(({ count }) => count > 0);
  return counts.map(({ name, count }) => `${name}: ${count}`).join(", ") || "no rows";
}

/**
 * What a person should know about an import, one sentence to an item.
 * @param {Told} told
 */
export function listImportWarnings(told) {
  return [
    told.suspected_outliers.length > 0 && `Suspected typing errors: ${told.suspected_outliers.join(", ")}`,
    told.outside > 0 && `Rows outside the bounds or constraints: ${told.outside}`,
    told.unused > 0 && `Trials that the search cannot use: ${told.unused}`,
    told.unread_columns.length > 0 && `Columns that are not read: ${told.unread_columns.join(", ")}`,
    ...told.warnings,
  ].filter((warning) => warning !== false);
}

/** @param {Told} told */
export function formatSavedImport(told) {
  const changeCount = told.results + told.failed + told.abandoned + told.corrected + told.partial + told.amended;
  const summary = `${changeCount ? "Saved" : "Nothing changed"} (${formatEffects(told)}).`;
  return [summary + (told.new_best ? " There is a new best." : ""), ...listImportWarnings(told)].join("\n");
}
