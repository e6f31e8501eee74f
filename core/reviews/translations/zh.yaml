# English, then Chinese. A {place} stands for any text, which is translated in turn. The first sentence that fits is used.

# Verdicts
accept: 通过
fix: 修改
written: 已写好
reject: 拒绝
redraft: 重写
overrule: 确认一致
candidate {number}: 候选 {number}
"reject: {fault}": 拒绝：{fault}
does not fit the image: 与图片不符
does not fit the task: 与任务不符
unclear: 表述不清
too easy: 太简单
image is unsuitable: 图片不合适
other: 其他
instruction no longer applies: 指令不再适用
missed face: 漏了人脸
try another face: 换一张脸
not a face: 不是人脸
identity A: 身份 A
identity B: 身份 B
identity C: 身份 C
tie: 差不多

# The screen of a review round
Choose a verdict with a number key first.: 请先按数字键选择结论。
Instruction: 指令
Explicit version: 明示版本
Rationale: 推理依据
Write the instruction: 请写下指令
For reasoning tasks only: 仅推理类任务需要
"Checklist: {shape}": 检查清单：{shape}
dimension | weight | expected answer | question: 维度 | 权重 | 预期答案 | 问题
Add a row and press Enter, such as {row}: 添加一行并按 Enter，例如 {row}
Note (optional): 备注（可选）
Note (a redraft needs one): 备注（选“重写”时必填）
"For example: “{example}”": 例如：“{example}”
"Rendered: family {family}, difficulty {level}.": 程序绘制：类别 {family}，难度{level}。
Check that the target is the right answer.: 请确认目标图就是正确答案。
"Difficulty: {level}.": 难度：{level}。
"Skills: {skills}.": 考查能力：{skills}。
easy: 简单
medium: 中等
hard: 困难
Other candidates: 其他候选指令
Image: 图片
Target: 目标图
"{picture}, before": "{picture}（处理前）"
"{picture}, after": "{picture}（处理后）"
Image {number}: 图 {number}

# Notices
"Disputed: {accepts} to accept, {rejects} to reject.": 存在分歧：{accepts} 人通过，{rejects} 人拒绝。
"Reasons: {reasons}.": 理由：{reasons}。
"The texts disagree: {mismatches}.": 各段文本不一致：{mismatches}。
Fix them, or choose overrule if they do agree.: 请修改；如果其实一致，请选“确认一致”。
"A fix left these as they were: {parts}. Check that they still fit.": 上次修改没有改动这些部分：{parts}。请确认它们仍然对得上。
This is your own fix. Complete it, or accept to leave it to the next reviewer.: 这是你自己的修改。请把它改完整，或选“通过”交给下一位审核人。
The checklist has {number} questions, and the limit is {limit}. Write a shorter one, or reject the sample.: 检查清单有 {number} 个问题，上限为 {limit}。请精简，或拒绝该样本。
"Your answer did not count: {reason}. Please answer again.": 你的回答未被计入：{reason}。请重新回答。
A redraft ("{note}") was asked for and not written ({reason}). Fix this text, or reject it.: 有人要求重写（“{note}”），但没有写成（{reason}）。请修改这段文本，或拒绝该样本。
Another candidate was asked for and not written ({reason}). Fix this text, or reject it.: 有人选了其他候选，但没有写成（{reason}）。请修改这段文本，或拒绝该样本。

# Why an answer goes back
no verdict was chosen: 没有选择结论
a rejection needs a reason: 拒绝时须写明理由
a rejection for "other" needs a note: 以“其他”为由拒绝时须填写备注
only what a model at an endpoint drafted can be redrafted; fix it or reject it: 只有通过模型接口起草的样本才能重写，请修改或拒绝
a redraft needs a reason, which tells the model what to do differently: 重写时须写明理由，告诉模型要怎么改
the verdict must be accept, fix or reject, or else redraft, overrule or candidate with its number, not "{typed}": 结论须为通过、修改、拒绝、重写、确认一致或带编号的候选，不能是“{typed}”
the instruction in {language} is empty: "{language} 指令是空的"
the instruction in {language} is missing: 缺少 {language} 指令
it is marked as fixed, but nothing was changed: 选了“修改”，但没有任何改动
this sample has no other candidate: 该样本没有其他候选指令
"the verdict must name one of the other candidates: {candidates}": 须指明其他候选中的一个：{candidates}
its texts still disagree; fix them, or choose overrule if they do agree: 各段文本仍不一致，请修改；如果其实一致，请选“确认一致”
a fix is not rejected by its own author: 不能拒绝自己的修改
the checklist is empty: 检查清单是空的
the checklist has {number} questions, and the limit is {limit}: 检查清单有 {number} 个问题，上限为 {limit}
the checklist asks the same question twice: 检查清单里有重复的问题
the checklist has no IF question, so nothing checks that the edit was made: 检查清单里没有 IF 问题，无法判断编辑是否完成
'checklist row {number} ("{row}") must read: {shape}': 检查清单第 {number} 行（“{row}”）的格式应为：{shape}
checklist row {number} ("{row}") needs {part}: 检查清单第 {number} 行（“{row}”）须有{part}
a dimension out of {dimensions}: 维度（{dimensions} 之一）
a weight above 0 and up to 100: 大于 0 且不超过 100 的权重
yes or no as the expected answer: 预期答案（yes 或 no）
a question: 问题
the weights of the R questions add up to {total}, and must add up to 1: R 类问题的权重之和为 {total}，应为 1
it mentions image {number}, but the sample has only {images}: 文本提到了图 {number}，但该样本只有 {images} 张图
one of its texts has {number} characters, and the limit is {limit}: 有一段文本长 {number} 个字符，上限为 {limit}
it was changed by {person}: 它被 {person} 改动过
someone else: 其他人
this project has no revision "{revision}"; leave that column as it was exported: 本项目没有版本“{revision}”，请不要改动该列
there is no round "{round}"; leave that column as it was exported: 没有名为“{round}”的轮次，请不要改动该列
"{person} is not named in `experts` under [review]": "{person} 不在 [review] 的 `experts` 名单中"
? "{person} wrote this text or voted on it in an earlier round, so someone else must decide it (if you work alone, `solo = true` under [review] lets you approve your own fixes)"
: "{person} 写过这段文本或在之前的轮次投过票，须由别人决定（独自工作时，在 [review] 下设置 `solo = true` 即可通过自己的修改）"
'"{verdict}" needs a box around it': 选“{verdict}”时须画框标出
'"{verdict}" is not one of the verdicts': “{verdict}”不是可选的结论
"{identity} is not on offer here": 这里没有{identity}
there are several identities, so name the one to accept, such as "identity A": 这里有多个身份，请指明要通过哪一个，如“身份 A”
a box cannot be read: 有一个框无法读取
a box is empty or outside the image: 有一个框是空的或在图片之外
one of {choices} must be chosen: 须从 {choices} 中选择一项

# The page beside a sheet
"Samples: {number}.": 共 {number} 个样本。
? In {sheet}, write `accept` or `reject` under `verdict`, with a `reason` for a rejection. To correct a sample, edit its instruction or checklist and write `fix`.
: 请在 {sheet} 的 `verdict` 列填写 `通过` 或 `拒绝`，拒绝时在 `reason` 列写明理由。要改正样本，请编辑指令或检查清单，并填写 `修改`。
Write `candidate 2` to take that candidate, or `redraft` with a `reason` to get a new draft for the same images.: 填写 `候选 2` 可改用该候选；填写 `重写` 并在 `reason` 列说明，可为同样的图片重新起草。
To be written by hand.: 待人工撰写。
Weight: 权重
Expected: 预期答案
Question: 问题

# The face check
? Accept if every face is anonymous and natural, and this instruction still applies. For a missed face, or something that is not a face, drag a box on the right-hand image.
: 如果每张人脸都已匿名且自然，指令也仍然适用，请选“通过”。如果漏了人脸，或改动的不是人脸，请在右图上拖出一个框。
? Choose an identity with which every face is anonymous and natural, and this instruction still applies. If none will do, try another face. For a missed face, or something that is not a face, drag a box on a whole image of any identity.
: 请选出一个身份：每张人脸都已匿名且自然，指令也仍然适用。如果都不合适，请选“换一张脸”。如果漏了人脸，或改动的不是人脸，请在任一身份的完整图片上拖出一个框。
Faces: 人脸
"Faces swapped: {swapped}. Blurred: {blurred}.": 已替换的人脸：{swapped}。已模糊：{blurred}。
"Look closely: {reason}.": 请仔细看：{reason}。
"{sign}, but the detector finds none": "{sign}，但检测器没有找到"
a checker marked what the detector found as not a face, so it is left as it was: 有核查人认为检测器找到的不是人脸，因此保持原样
"{sign}, and {spared}, so it is left as it was": "{sign}；{spared}，因此保持原样"
a checker marked what the detector found as not a face: 有核查人认为检测器找到的不是人脸
the model sees a face: 模型认为图中有人脸
the model cannot rule out a face ({said}): 模型无法排除图中有人脸（{said}）

# Studies
Choose an answer with a number key first.: 请先按数字键选择答案。
Source: 原图
Edited: 编辑结果
Prefer the image that follows the instruction, keeps the rest as it was, and looks natural.: 请选出遵循指令、其余部分保持不变且看起来自然的那张图。
Rate the edit from 1 (failed) to 5 (follows the instruction, keeps the rest as it was, and looks natural).: 请为这次编辑打分：1 表示失败，5 表示遵循指令、其余部分保持不变且看起来自然。
Compare them on {dimension} alone. {text}: 请只比较 {dimension} 这一项。{text}

# Mismatches. These fit much, so they come last.
"{part} was changed, and {other} was not": "{part} 改了，而 {other} 没有改"
"{part} still has {values}, which {other} no longer has": "{part} 里仍有 {values}，而 {other} 里已经没有了"
"{part} has {values}, and {other} does not": "{part} 里有 {values}，而 {other} 里没有"
"{part} has {values}, and {other} has {others}": "{part} 里是 {values}，而 {other} 里是 {others}"
instruction_{language}: 指令（{language}）
explicit_{language}: 明示版本（{language}）
checklist: 检查清单
