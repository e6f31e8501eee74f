<View className="ew-page">
  <Style>
{% include "board.css" %}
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
      <Choices name="verdict" toName="about" required="true" showInline="true" choice="single-radio"
               requiredMessage="Choose a verdict with a number key first.">
{% if authoring %}
        <Choice value="written" hotkey="1"/>
{% else %}
        <Choice value="accept" hotkey="1"/>
        <Choice value="fix" hotkey="2"/>
{% endif %}
{% for fault in faults %}
        <Choice value="reject: {{ fault }}" hotkey="{{ loop.index + (1 if authoring else 2) }}"/>
{% endfor %}
      </Choices>
    </View>
{% for field in fields %}
{% set kind, _, code = field.partition("_") %}
    <Header size="5" value="{{ {'instruction': 'Instruction', 'explicit': 'Explicit version', 'rationale': 'Rationale'}[kind] }}{{ ' (%s)' % code if code }}"/>
    <View className="ew-{{ kind }}">
      <TextArea name="{{ field }}" toName="about" editable="true" maxSubmissions="1" rows="2"
                placeholder="{{ 'Write the instruction' if kind == 'instruction' else 'For reasoning tasks only' }}"/>
    </View>
{% endfor %}
    <Header size="5" value="Checklist: {{ shape }}"/>
    <View className="ew-checklist">
      <TextArea name="checklist" toName="about" editable="true" rows="1"
                placeholder="Add a row and press Enter, such as IF | 3 | yes | Is the door green?"/>
    </View>
    <View className="ew-note">
      <TextArea name="note" toName="about" editable="true" maxSubmissions="1" rows="1" placeholder="Note (optional)"/>
    </View>
  </View>
</View>
