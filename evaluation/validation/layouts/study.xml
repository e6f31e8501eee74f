<View className="ew-page ew-study">
  <Style>
{% include "board.css" %}
.ew-study { display: block }
.ew-study .ew-pictures { position: static }
.ew-study .ew-slot { flex: 1 1 30% }
  </Style>
  <View className="ew-form">
    <View className="ew-notice"><Header size="5" value="$notice"/></View>
    <Header size="3" value="$heading"/>
    <Text name="about" value="$question"/>
    <View className="ew-verdict">
      <Choices name="verdict" toName="about" required="true" showInline="true" choice="single-radio"
               requiredMessage="{{ say('Choose an answer with a number key first.') }}">
{% for choice in choices %}
        <Choice value="{{ choice }}" html="{{ say(choice) }}" hotkey="{{ loop.index }}"/>
{% endfor %}
      </Choices>
    </View>
  </View>
  <View className="ew-pictures">
{% for n in sources %}
    <View className="ew-slot">
      <Header size="5" value="$label{{ n }}"/>
      <Image name="source{{ n }}" value="$source{{ n }}" maxWidth="100%" zoom="true" zoomControl="false"/>
    </View>
{% endfor %}
{% for label in outputs %}
    <View className="ew-slot">
      <Header size="5" value="{{ say(label) }}"/>
      <Image name="output{{ loop.index }}" value="$output{{ loop.index }}" maxWidth="100%" zoom="true" zoomControl="false"/>
    </View>
{% endfor %}
  </View>
</View>
