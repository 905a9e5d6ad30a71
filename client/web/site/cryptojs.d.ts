// What sign.js uses of CryptoJS. The build makes cryptojs.js from the system's copy.

interface WordArray {
    sigBytes: number;
}

declare const CryptoJS: {
    HmacSHA256(message: WordArray, key: WordArray): WordArray;
    enc: { Latin1: { parse(text: string): WordArray; stringify(words: WordArray): string } };
};
export default CryptoJS;
