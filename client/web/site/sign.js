// HMAC-SHA-256. A page on plain http has no crypto.subtle, and C needs its answer at once.

import CryptoJS from "./cryptojs.js";

/** @param {Uint8Array} bytes */
function words(bytes) {
    return CryptoJS.enc.Latin1.parse(String.fromCharCode(...bytes));
}

/**
 * @param {Uint8Array} secret
 * @returns {(bytes: Uint8Array) => Uint8Array}
 */
export function signer(secret) {
    return (bytes) => {
        const signature = CryptoJS.HmacSHA256(words(bytes), words(secret));
        return Uint8Array.from(CryptoJS.enc.Latin1.stringify(signature), (c) => c.charCodeAt(0));
    };
}
