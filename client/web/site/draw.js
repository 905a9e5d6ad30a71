// Puts a view into a page. All text goes in as text.

/**
 * @param {string} selector
 * @param {ParentNode} root
 * @returns {HTMLElement}
 */
export function find(selector, root = document) {
    return findAll(selector, root)[0];
}

/**
 * @param {string} selector
 * @param {ParentNode} root
 */
export function findAll(selector, root = document) {
    return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * Text that is the same is left alone, or a screen reader would say it again.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function write(element, text) {
    const differs = element.textContent !== text;
    if (differs) {
        element.textContent = text;
    }
    return differs;
}

/**
 * @param {HTMLElement} list
 * @param {Row[]} rows
 */
export function drawRows(list, rows) {
    while (list.children.length > rows.length) {
        list.lastElementChild?.remove();
    }
    rows.forEach((row, index) => {
        const item = list.children[index] ?? list.appendChild(document.createElement("li"));
        item.classList.toggle("lit", row.lit);
        item.classList.toggle("own", row.own);
        [row.place, row.name, row.detail].forEach((text, column) => {
            const cell = item.children[column] ?? item.appendChild(document.createElement("bdi"));
            write(/** @type {HTMLElement} */ (cell), text);
        });
    });
}

/**
 * Makes the type smaller until all of it is in sight.
 * @param {HTMLElement} element
 */
function shrink(element) {
    element.style.fontSize = "";
    let size = parseFloat(getComputedStyle(element).fontSize);
    while (element.scrollHeight > element.clientHeight + size / 4 && size > 8) {
        size *= 0.92;
        element.style.fontSize = `${size}px`;
    }
}

/**
 * Fills the box with the digits, at a size that holds through the phase.
 * @param {HTMLElement} box
 * @param {number} widest
 */
function fitDigits(box, widest) {
    const digits = find(".digits", box);
    const length = digits.textContent?.length;
    if (length) {
        digits.style.fontSize = "100px";
        const ems = ((digits.offsetWidth / 100) * widest) / length;
        digits.style.fontSize = `${Math.min(box.clientWidth / ems, box.clientHeight / 0.8)}px`;
    }
}

/**
 * Returns the function that draws into `root`. An element takes the text that its `data-show`
 * names, and the style sheet does the rest.
 * @param {HTMLElement} root
 */
export function painter(root) {
    const texts = findAll("[data-show]", root);
    const [box, list] = [find(".dial", root), find(".rows", root)];
    let shape = "";
    let widest = 0;
    const fit = () => {
        findAll(".fit", root).forEach(shrink);
        fitDigits(box, widest);
    };
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(box);

    return (/** @type {View} */ view) => {
        for (const [name, rgb] of Object.entries(view.colours)) {
            root.style.setProperty(`--${name}`, `#${rgb.toString(16).padStart(6, "0")}`);
        }
        root.style.setProperty("--progress", String(view.progress));
        Object.assign(root.dataset, { status: view.status, tone: view.tone, action: view.action });
        root.classList.toggle("untimed", !view.digits);
        root.classList.toggle("prompting", view.hint_lit);
        root.classList.toggle("listing", view.list_heading !== "");
        const changed = texts.filter((element) => {
            return write(element, view[/** @type {ViewText} */ (element.dataset.show)]);
        });
        if (list) {
            drawRows(list, view.rows);
        }
        const next = [view.widest, view.digits.length, view.rows.length].join();
        if (next !== shape || changed.some((element) => element.closest(".fit"))) {
            [shape, widest] = [next, view.widest];
            fit();
        }
    };
}
