// Calls to the server. This module's own URL contains the access token.

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {SheetImport | null} details
   */
  constructor(message, details) {
    super(message);
    this.details = details;
  }
}

/**
 * @param {string} route
 * @param {string} study
 * @param {object} parameters
 * @param {Blob} [file]
 */
async function sendRequest(route, study, parameters, file) {
  const url = new URL(`api/${route}?study=${encodeURIComponent(study)}`, import.meta.url);
  const text = JSON.stringify(parameters);
  const response = await fetch(url, { method: "POST", body: file ? new Blob([text, "\n", file]) : text }).catch(() => {
    throw new ApiError("The server does not respond. Check that `gasurr serve` is running.", null);
  });
  if (!response.ok) {
    const { error, details } = await response.json();
    throw new ApiError(error, details);
  }
  return response;
}

/**
 * @param {Parameters<typeof sendRequest>} request
 * @returns {Promise<any>}
 */
export async function callApi(...request) {
  return (await sendRequest(...request)).json();
}

/**
 * @param {string} route
 * @param {string} study
 * @param {object} parameters
 */
export async function downloadFile(route, study, parameters = {}) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await sendRequest(route, study, parameters)).blob());
  link.download = `${study.replace(/\.[^.]*$/, "")}-${route}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
