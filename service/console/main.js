import { askForCamera, askForToken } from "./dialogs.js";
import { fill, repeat, setText } from "./dom.js";
import { gridPage } from "./grid_page.js";
import { call, explain, setToken, Unauthorised } from "./service.js";
import { streamPage } from "./stream_page.js";

const [main, device, notice, addCamera, save] = ["main", "#device", "#notice", "#add-camera", "#save"].map(
  (selector) => /** @type {HTMLElement} */ (document.querySelector(selector)),
);
const outOfReach = "The service is out of reach.";

/** @type {{catalogue: import("./service.js").FilterType[], canSteer: boolean} | undefined} */
let known;
let page = new AbortController();

function navigate() {
  page.abort();
  page = new AbortController();
  const stream = /^#\/streams\/([\w.-]+)$/.exec(location.hash)?.[1];
  document.title = stream ? `${stream} · vidweir` : "vidweir";
  if (known) {
    main.replaceChildren(
      stream ? streamPage(stream, known.catalogue, known.canSteer, page.signal) : gridPage(page.signal),
    );
  }
}

/**
 * @param {string} text
 * @param {boolean} isTrouble
 */
function tell(text, isTrouble = false) {
  setText(fill(notice, { class: isTrouble ? "error" : "quiet" }), text);
}

async function checkIn() {
  try {
    /** @type {{device: string, can_steer: boolean, can_save: boolean}} */
    const service = await call("service.get");
    setText(device, service.device + (service.can_steer ? "" : " · view only"));
    addCamera.hidden = !service.can_steer;
    save.hidden = !service.can_save;
    if (notice.textContent === outOfReach) {
      tell("");
    }
    if (known?.canSteer !== service.can_steer) {
      known = { catalogue: await call("filters.catalog"), canSteer: service.can_steer };
      navigate();
    }
  } catch (failure) {
    await (failure instanceof Unauthorised ? askForToken().then(checkIn) : tell(outOfReach, true));
  }
}

// A fragment is never sent to a server, so a link can carry the token there.
if (location.hash.startsWith("#token=")) {
  setToken(decodeURIComponent(location.hash.slice("#token=".length)));
  history.replaceState(null, "", "#/");
}
addEventListener("hashchange", navigate);
addCamera.addEventListener("click", askForCamera);
save.addEventListener("click", () =>
  call("config.save").then(
    () => tell(`Saved at ${new Date().toLocaleTimeString()}`),
    (failure) => tell(explain(failure).text, true),
  ),
);
repeat(2000, new AbortController().signal, checkIn);
