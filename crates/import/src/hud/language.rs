//! Claude-hud's labels, in the languages that it has.

use crate::options::Options;

/// English, simplified Chinese and traditional Chinese.
const LABELS: [[&str; 3]; 17] = [
    ["Context", "上下文", "上下文"],
    ["Usage", "用量", "用量"],
    ["Weekly", "本周", "本週"],
    ["Approx RAM", "内存", "記憶體"],
    ["Cache", "缓存", "快取"],
    ["Cache hit", "缓存命中", "快取命中"],
    ["Cost", "费用", "費用"],
    ["Today", "今日", "今日"],
    ["Week", "本周", "本週"],
    ["Tokens", "词元", "符元"],
    ["Compactions", "压缩次数", "壓縮次數"],
    ["hooks", "钩子", "鉤子"],
    ["resets", "重置于", "重置於"],
    ["resets in", "重置剩余", "重置剩餘"],
    ["in", "输入", "輸入"],
    ["out", "输出", "輸出"],
    ["cache", "缓存", "快取"],
];

/// Each is its own column of the labels.
#[derive(Clone, Copy)]
pub enum Language {
    English,
    Simplified,
    Traditional,
}

impl Language {
    pub fn read(options: &mut Options) -> Self {
        match options.choice("language", &["en", "zh", "zh-Hans", "zh-Hant", "zh-TW"]) {
            "zh" | "zh-Hans" => Self::Simplified,
            "zh-Hant" | "zh-TW" => Self::Traditional,
            _ => Self::English,
        }
    }

    /// The label that has this English wording.
    pub fn word(self, english: &'static str) -> &'static str {
        LABELS.iter().find(|row| row[0] == english).map_or(english, |row| row[self as usize])
    }
}
