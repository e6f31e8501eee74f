<View className="ew-page">
  <Style>
{% include "board.css" %}
.ew-difficulty:has(h4:empty), .ew-candidates:has(h4:empty) { display: none }
.ew-difficulty h4 { font-weight: 400 !important }
.ew-lines h4 { white-space: pre-line; font-size: 14px !important; font-weight: 400 !important; opacity: 1 }
  </Style>
  <View className="ew-pictures">
{% for n in slots %}
    <View className="ew-slot">
      <Header size="5" value="$label{{ n }}"/>
      <Image name="image{{ n }}" value="$image{{ n }}" maxWidth="100%" zoom="true" zoomControl="false"/>
    </View>
{% endfor %}
  </View>
  <View className="ew-form">
    <View className="ew-notice"><Header size="5" value="$notice"/></View>
    <Header size="3" value="$heading"/>
    <Text name="about" value="$guidance"/>
    <View className="ew-verdict">
      <Choices name="verdict" toName="about" value="$choices" required="true" showInline="true" choice="single-radio"
               requiredMessage="{{ say('Choose a verdict with a number key first.') }}">
{% for verdict in verdicts %}
        <Choice value="{{ verdict }}" html="{{ say(verdict) }}" hotkey="{{ loop.index }}"/>
{% endfor %}
      </Choices>
    </View>
    <View className="ew-note">
      <TextArea name="note" toName="about" editable="true" maxSubmissions="1" rows="1"
                placeholder="{{ say('Note (a redraft needs one)' if redrafts else 'Note (optional)') }}"/>
    </View>
{# One row each: in a taller box, Enter breaks the line and does not keep the edit. #}
{% for field in fields %}
{% set kind, _, code = field.partition("_") %}
    <Header size="5" value="{{ say({'instruction': 'Instruction', 'explicit': 'Explicit version', 'rationale': 'Rationale'}[kind]) }}{{ ' (%s)' % code if code }}"/>
    <View className="ew-{{ kind }}">
      <TextArea name="{{ field }}" toName="about" editable="true" maxSubmissions="1" rows="1"
                placeholder="{{ say('Write the instruction' if kind == 'instruction' else 'For reasoning tasks only') }}"/>
    </View>
{% endfor %}
    <View className="ew-difficulty"><Header size="5" value="$difficulty"/></View>
    <Header size="5" value="{{ say('Checklist: ' ~ shape) }}"/>
    <View className="ew-checklist">
      <TextArea name="checklist" toName="about" editable="true" rows="1"
                placeholder="{{ say('Add a row and press Enter, such as IF | 3 | yes | Is the door green?') }}"/>
    </View>
    <View className="ew-candidates">
      <Header size="5" value="{{ say('Other candidates') }}"/>
      <View className="ew-lines"><Header size="5" value="$candidates"/></View>
    </View>
  </View>
</View>
